//! Retentio's service: HTTP, gRPC and MCP.
