// Generated from the OpenAPI document by scripts/generate.js.

export interface paths {
    "/v1/entities/{entity}/episodes": {
        parameters: {
        };
        /**
         * Lists episodes in the order in which they were stored
         * @description Needs the role `read`.
         */
        get: operations["episodes"];
        /**
         * Stores episodes, all of them or none
         * @description When it returns, they are on disk. Needs the role `write`.
         */
        post: operations["remember"];
    };
    "/v1/entities/{entity}/recall": {
        parameters: {
        };
        /**
         * Finds the episodes and facts that bear on a query, best first
         * @description Needs the role `read`.
         */
        post: operations["recall"];
    };
    "/v1/entities/{entity}/context": {
        parameters: {
        };
        /**
         * Writes what is worth knowing as text for a prompt, inside a token budget
         * @description Needs the role `read`.
         */
        post: operations["context"];
    };
    "/v1/entities/{entity}/brief": {
        parameters: {
        };
        /**
         * Writes who this is, what is open, what keeps going wrong, what changed, and where the last conversation stopped
         * @description Needs the role `read`.
         */
        post: operations["brief"];
    };
    "/v1/entities/{entity}/turns/begin": {
        parameters: {
        };
        /**
         * Primes a context for a conversation, and stores its new messages
         * @description It is the first half of a turn. Needs the role `write`.
         */
        post: operations["begin_turn"];
    };
    "/v1/entities/{entity}/turns/end": {
        parameters: {
        };
        /**
         * Stores the model's reply
         * @description It is the second half of a turn. Needs the role `write`.
         */
        post: operations["end_turn"];
    };
    "/v1/entities/{entity}/episodes/{id}": {
        parameters: {
        };
        /**
         * Reads one episode
         * @description Needs the role `read`.
         */
        get: operations["episode"];
        /**
         * Erases an episode, and what came of it
         * @description Needs the role `write`.
         */
        delete: operations["forget_episode"];
    };
    "/v1/entities/{entity}/episodes/{id}/feedback": {
        parameters: {
        };
        /**
         * Marks an episode as useful or not, which moves it up or down in later recalls
         * @description Needs the role `write`.
         */
        post: operations["feedback"];
    };
    "/v1/entities/{entity}/sessions/{session}": {
        parameters: {
        };
        /**
         * Reads the short-term buffer: the last turns of a session, oldest first
         * @description Needs the role `read`.
         */
        get: operations["buffer"];
    };
    "/v1/entities/{entity}/settle": {
        parameters: {
        };
        /**
         * Waits for the background work on what has been stored so far
         * @description Needs the role `read`.
         */
        post: operations["settle"];
    };
    "/v1/entities/{entity}/paused": {
        parameters: {
        };
        /**
         * Puts a working memory aside in the store
         * @description Needs the role `write`.
         */
        post: operations["pause"];
    };
    "/v1/entities/{entity}/paused/{id}": {
        parameters: {
        };
        /**
         * Reads a paused working memory
         * @description It stays paused until it expires or is discarded. Needs the role `read`.
         */
        get: operations["resume"];
        /**
         * Drops a paused working memory
         * @description Needs the role `write`.
         */
        delete: operations["discard_paused"];
    };
    "/v1/entities/{entity}": {
        parameters: {
        };
        /**
         * Describes the entity itself
         * @description Needs the role `read`.
         */
        get: operations["describe"];
        /**
         * Erases the entity
         * @description Needs the role `write`.
         */
        delete: operations["forget_entity"];
        /**
         * Sets the entity's type and aliases
         * @description Needs the role `write`.
         */
        patch: operations["set_entity"];
    };
    "/v1/entities/{entity}/facts": {
        parameters: {
        };
        /**
         * Lists facts: the current ones by default
         * @description Needs the role `read`.
         */
        get: operations["facts"];
        /**
         * Writes facts with no extraction, all of them or none
         * @description By default they are pinned. Needs the role `write`.
         */
        post: operations["write_facts"];
    };
    "/v1/entities/{entity}/profile": {
        parameters: {
        };
        /**
         * Reads the standing rules, and what is firmly known
         * @description Needs the role `read`.
         */
        get: operations["profile"];
    };
    "/v1/entities/{entity}/facts/{id}": {
        parameters: {
        };
        /**
         * Reads one fact, with its sources and its revisions
         * @description Needs the role `read`.
         */
        get: operations["fact"];
    };
    "/v1/entities/{entity}/facts/{id}/correct": {
        parameters: {
        };
        /**
         * Withdraws a fact and writes the right value, which it returns
         * @description Needs the role `write`.
         */
        post: operations["correct"];
    };
    "/v1/entities/{entity}/facts/{id}/invalidate": {
        parameters: {
        };
        /**
         * Withdraws a fact, with a reason
         * @description It stays in the history. Needs the role `write`.
         */
        post: operations["invalidate"];
    };
    "/v1/entities/{entity}/facts/{id}/close": {
        parameters: {
        };
        /**
         * Marks a task, a promise, a plan or a problem as done or dropped
         * @description Needs the role `write`.
         */
        post: operations["close_fact"];
    };
    "/v1/entities/{entity}/open": {
        parameters: {
        };
        /**
         * Lists what is open: tasks, promises, problems and coming dates
         * @description Needs the role `read`.
         */
        get: operations["open"];
    };
    "/v1/entities/{entity}/totals": {
        parameters: {
        };
        /**
         * Adds up what was spent or logged, by kind and period
         * @description Needs the role `read`.
         */
        get: operations["totals"];
    };
    "/v1/entities/{entity}/conflicts": {
        parameters: {
        };
        /**
         * Lists the disputed facts, each with what stands against it
         * @description Needs the role `read`.
         */
        get: operations["conflicts"];
    };
    "/v1/entities/{entity}/graph": {
        parameters: {
        };
        /**
         * Reads the graph of named things, whole or from one of them
         * @description Needs the role `read`.
         */
        get: operations["graph"];
    };
    "/v1/entities/{entity}/worked": {
        parameters: {
        };
        /**
         * Counts how often each action has worked, for each kind of problem
         * @description Needs the role `read`.
         */
        get: operations["worked"];
    };
    "/v1/entities/{entity}/consolidate": {
        parameters: {
        };
        /**
         * Queues episodes to be read again for facts, in place of what was learned from them
         * @description Needs the role `admin`.
         */
        post: operations["consolidate"];
    };
    "/v1/entities/{entity}/episodes/{id}/release": {
        parameters: {
        };
        /**
         * Lets a quarantined episode into recall, contexts and facts
         * @description If a wish to be forgotten hid it, that wish is undone. Needs the role `admin`.
         */
        post: operations["release"];
    };
    "/v1/entities/{entity}/forget": {
        parameters: {
        };
        /**
         * Erases an episode, a session, a person, a fact or the entity, with all that was made from it
         * @description Needs the role `write`.
         */
        post: operations["forget"];
    };
    "/v1/entities": {
        parameters: {
        };
        /**
         * Lists entities by id
         * @description Needs the role `read`.
         */
        get: operations["entities"];
    };
    "/v1/search": {
        parameters: {
        };
        /**
         * Finds episodes in all entities, best first
         * @description Needs the role `read`.
         */
        post: operations["search"];
    };
    "/v1/open": {
        parameters: {
        };
        /**
         * Lists what is open in all entities
         * @description Needs the role `read`.
         */
        get: operations["all_open"];
    };
    "/v1/facts": {
        parameters: {
        };
        /**
         * Finds facts in all entities: by predicate, value and date, or those that share a problem
         * @description Needs the role `read`.
         */
        get: operations["find_facts"];
    };
    "/v1/jobs": {
        parameters: {
        };
        /**
         * Lists background work that is pending or has failed
         * @description Needs the role `read`.
         */
        get: operations["jobs"];
    };
    "/v1/jobs/retry": {
        parameters: {
        };
        /**
         * Queues failed jobs again
         * @description Needs the role `admin`.
         */
        post: operations["retry_jobs"];
    };
    "/v1/store/reembed": {
        parameters: {
        };
        /**
         * Makes this process's embedder that of the whole store, every tenant included, and queues what it has not embedded
         * @description If `language` is multilingual, an entity with turns that gave no facts for their language is read again too. It can be run again after an interruption. Search by words works meanwhile. Needs the role `operator`.
         */
        post: operations["reembed"];
    };
    "/v1/keys": {
        parameters: {
        };
        /**
         * Lists API keys, without their secrets
         * @description Needs the role `admin`.
         */
        get: operations["keys"];
        /**
         * Creates an API key for the server
         * @description From the first one on, the server refuses requests that have none. Needs the role `admin`.
         */
        post: operations["create_key"];
    };
    "/v1/store/keys": {
        parameters: {
        };
        /**
         * Lists the API keys of the whole store, every tenant included
         * @description Needs the role `operator`.
         */
        get: operations["all_keys"];
    };
    "/v1/keys/{id}": {
        parameters: {
        };
        /**
         * Revokes an API key
         * @description Every server on the store refuses it within a second. Needs the role `admin`.
         */
        delete: operations["revoke_key"];
    };
    "/v1/status": {
        parameters: {
        };
        /**
         * Reports on the store, the queue and the models
         * @description Needs the role `admin`.
         */
        get: operations["status"];
    };
    "/v1/store/sweep": {
        parameters: {
        };
        /**
         * Removes the text of expired episodes now, and what was to be forgotten by now
         * @description Needs the role `operator`.
         */
        post: operations["sweep"];
    };
    "/v1/audit": {
        parameters: {
        };
        /**
         * Lists erasures and changes of keys, newest first
         * @description Needs the role `admin`.
         */
        get: operations["audit"];
    };
    "/v1/import": {
        parameters: {
        };
        /**
         * Stores a file, its format detected
         * @description Needs the role `write`.
         */
        post: operations["import_file"];
    };
    "/v1/entities/{entity}/import": {
        parameters: {
        };
        /**
         * Stores a file in this entity alone
         * @description Needs the role `write`.
         */
        post: operations["import_into_entity"];
    };
    "/v1/export": {
        parameters: {
        };
        /**
         * Writes out the tenant's memory
         * @description Needs the role `admin`.
         */
        get: operations["export_all"];
    };
    "/v1/entities/{entity}/export": {
        parameters: {
        };
        /**
         * Writes out the entity, or one person
         * @description Needs the role `read`.
         */
        get: operations["export_entity"];
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /** @description An API key, without its secret. */
        ApiKey: {
            /** @description The only agent for which it speaks. */
            agent: string | null;
            /** @description Other entities that it may read. */
            also: string[];
            /**
             * Format: date-time
             * @description When it was created.
             */
            created_at: string;
            /** @description The only entity that it opens. */
            entity: string | null;
            /** @description Names it in lists and logs, and to revoke it. */
            id: string;
            /** @description What it is for. */
            name: string | null;
            /**
             * Format: int32
             * @description Its own rate limit.
             */
            requests_per_minute: number | null;
            revoked_at: string | null;
            /** @description What it may do. */
            role: components["schemas"]["KeyRole"];
            /** @description The tenant that it opens. */
            tenant: string;
        };
        /** @description A remedy that was tried for a problem. */
        Attempt: {
            expires_at: string | null;
            /** @description In the speaker's words. */
            text: string;
            /**
             * Format: date-time
             * @description When it was told of.
             */
            time: string;
            /** @description Null if that was not said. */
            worked: boolean | null;
        };
        /** @description A page of the audit record. */
        Audit: {
            /** @description Null on the last page. */
            next_cursor: string | null;
            /** @description The page. */
            records: components["schemas"]["AuditRecord"][];
        };
        /**
         * @description What an audit record is of.
         * @enum {string}
         */
        AuditAction: "erase" | "create_key" | "revoke_key";
        /** @description One erasure, or one change of an API key. It holds no text and no name. */
        AuditRecord: {
            /** @description What was done. */
            action: components["schemas"]["AuditAction"];
            /** @description For an erasure, a keyed hash of the entity's id. */
            entity_hash: string | null;
            erased: components["schemas"]["Erased"] | null;
            /** @description Its id. */
            id: string;
            /** @description For a change of a key, its id. */
            key: string | null;
            /** @description What was named: `episode`, `session`, `person`, `fact`, `entity` or `key`. */
            target: string;
            /**
             * Format: date-time
             * @description When it was done.
             */
            time: string;
        };
        /** @description A request for the text to start a conversation with. */
        Brief: {
            /** @description The agent that asks. It also sees what is private to it. */
            agent?: string | null;
            /** @description Other entities of the tenant to draw on as well. */
            also?: string[];
            /** @description The most tokens in the text; 1,500 by default. */
            budget?: number | null;
            /**
             * Format: int64
             * @description How long to wait for the latest writes to be read. 0 means without limit.
             */
            deadline_ms?: number | null;
            encoding?: components["schemas"]["Encoding"] | null;
            now?: components["schemas"]["Time"] | null;
            /** @description The session that is starting, and so is not the last conversation. */
            session?: string | null;
        };
        /** @description One thing that a text says. */
        Claim: {
            /** Format: double */
            confidence: number;
            due?: string | null;
            effect: components["schemas"]["Effect"];
            /** @description The text says that it is not so. */
            negated: boolean;
            /** @description A short phrase. */
            object: string;
            outcome?: components["schemas"]["Outcome"] | null;
            /** @description In snake case, such as `lives_in`. */
            predicate: string;
            /** @description The span of the source that supports it. */
            quote: string;
            /** @description Why a rule was made, or a fact withdrawn. */
            reason: string | null;
            scope?: components["schemas"]["RuleScope"] | null;
            /** @description Who or what it is about. The entity itself is named by its id. */
            subject: string;
            /** @description The claim as a third-person sentence. */
            text: string;
            /** @description What a general predicate is of: the "followers" of a `count`. */
            topic: string | null;
            valid_from: string | null;
            valid_until: string | null;
        };
        /**
         * @description What kind of failure it was. The names are stable.
         * @enum {string}
         */
        Code: "invalid_input" | "too_large" | "budget_too_small" | "invalid_config" | "not_found" | "conflict" | "unauthenticated" | "forbidden" | "rate_limited" | "overloaded" | "deadline_exceeded" | "store_unavailable" | "store_incompatible" | "model_unavailable" | "model_refused" | "unsupported" | "internal";
        /** @description A claim that a source of higher trust contradicts. */
        Conflict: {
            /** @description The claim. */
            disputed: components["schemas"]["Fact"];
            /** @description What stands against it. */
            standing: components["schemas"]["Fact"][];
        };
        /** @description Where sources disagree. */
        Conflicts: {
            /** @description One for each disputed fact. */
            conflicts: components["schemas"]["Conflict"][];
            /** @description Says so if the latest writes have not been read for facts yet. */
            degraded: string[];
        };
        /** @description Which episodes to read again for facts; by default, all. */
        Consolidate: {
            /** @description Only those of this session. */
            session?: string | null;
        };
        /** @description A request for the text of a prompt. A query converts into one. */
        Context: {
            /** @description The agent that asks. It also sees what is private to it. */
            agent?: string | null;
            /** @description Other entities of the tenant to draw on as well. */
            also?: string[];
            /** @description The most tokens in the text; 6,000 by default. */
            budget?: number | null;
            /** @description Rules that are always shown. It is an error if they cannot fit. */
            constraints?: string[];
            /**
             * Format: int64
             * @description A model that would run past this is left out, and the reply says so. 0 means none.
             */
            deadline_ms?: number | null;
            encoding?: components["schemas"]["Encoding"] | null;
            /** @description The turns before the query, oldest first, with which a follow-up is read. By default, those of `session`. */
            history?: string[];
            /**
             * Format: double
             * @description Hits of lower relevance are left out.
             */
            min_relevance?: number | null;
            mode?: components["schemas"]["Mode"] | null;
            now?: components["schemas"]["Time"] | null;
            /** @description What the prompt is about; by default, the task. With neither, the latest episodes are shown. */
            query?: string | null;
            recall?: components["schemas"]["Recall"] | null;
            /** @description The session whose last turns are shown. */
            session?: string | null;
            /** @description What the caller is doing now. */
            task?: string | null;
            /** @description The agent's own notes, oldest first. */
            thoughts?: string[];
            /** @description The output of tools, oldest first. */
            tool_results?: string[];
        };
        /** @description What one feature added to a hit's score. */
        Contribution: {
            /** @description The feature's name. */
            feature: string;
            /**
             * Format: double
             * @description Its value times its weight.
             */
            score: number;
        };
        /** @description An API key to create. A role converts into one. */
        CreateKey: {
            /** @description The only agent for which it speaks. */
            agent?: string | null;
            /** @description Other entities that a key with `entity` may read, such as a team's shared knowledge. */
            also?: string[];
            /** @description The only entity that it opens. */
            entity?: string | null;
            /** @description What it is for. */
            name?: string | null;
            /**
             * Format: int32
             * @description Its rate limit, in place of the server's. 0 means none.
             */
            requests_per_minute?: number | null;
            /** @description `write` by default. */
            role?: components["schemas"]["KeyRole"];
        };
        /** @description A new API key. */
        CreatedKey: {
            /** @description The rest of the key. */
            key: components["schemas"]["ApiKey"];
            /** @description What a client sends. It is not stored, so this is the only time that it is shown. */
            secret: string;
        };
        /** @description A page of facts, by their dates. */
        DatedFacts: {
            /** @description Says so if the latest writes have not been read for facts yet. */
            degraded: string[];
            /** @description The page. Across a tenant it can be short, or empty, and yet not the last. */
            facts: components["schemas"]["Fact"][];
            /** @description Null on the last page. */
            next_cursor: string | null;
        };
        /** @description The end of a paused working memory. */
        Discarded: {
            /** @description Whether it was there. */
            discarded: boolean;
        };
        /** @description A fact, as an edge. */
        Edge: {
            /** @description The fact. */
            fact: components["schemas"]["Fact"];
            /** @description The name of its subject's node. */
            from: string;
            /** @description The name of its object's node. */
            to: string;
        };
        /**
         * @description What a claim does to the fact that it names.
         * @enum {string}
         */
        Effect: "states" | "ends" | "invalidates";
        /**
         * @description The vocabulary in which a budget is counted.
         * @enum {string}
         */
        Encoding: "o200k_base" | "cl100k_base";
        /** @description The model's reply to a turn. */
        EndTurn: {
            /** @description The `after` of the open turn. */
            after: string;
            /** @description The agent that is serving the entity. */
            agent?: string | null;
            /** @description What the model said, in OpenAI's or Anthropic's shape. */
            messages?: {
                [key: string]: unknown;
            }[];
            /** @description The provider's id for the reply, by which a later turn can go on from it. */
            reply_id?: string | null;
            /** @description The `session` of the open turn. */
            session: string;
        };
        /** @description A page of entities. */
        Entities: {
            /** @description The page. */
            entities: components["schemas"]["EntityInfo"][];
            /** @description Null on the last page. */
            next_cursor: string | null;
        };
        /** @description A user, customer or project that has memory. */
        EntityInfo: {
            /** @description The names and speaker ids that mean it. */
            aliases: string[];
            /**
             * Format: date-time
             * @description Its first write.
             */
            created_at: string;
            /** @description What it is, such as `person`, `organisation` or `project`. */
            entity_type: string | null;
            /**
             * Format: int64
             * @description How many episodes it has.
             */
            episodes: number;
            /** @description Its id. */
            id: string;
            /**
             * Format: int64
             * @description How many of its jobs are still to run.
             */
            pending_jobs: number;
            /**
             * Format: date-time
             * @description Its latest change.
             */
            updated_at: string;
        };
        /** @description A stored episode. */
        Episode: {
            /** @description What was done. */
            actions: string[];
            /** @description The agent that was serving the entity. */
            agent: string | null;
            /** @description Whether facts are learned from it. */
            consolidate: boolean;
            /** @description The text, whole. Empty once it has expired. */
            content: string;
            /** @description The entity that it is about. */
            entity: string;
            /** @description What the entity is. */
            entity_type: string | null;
            /** @description Its text has been removed by expiry. */
            expired: boolean;
            expires_at: string | null;
            /** @description The caller's id for it. */
            external_id: string | null;
            /** @description It named its own `expires_at`, so its facts go then too. A retention policy keeps typed facts. */
            facts_expire: boolean;
            /**
             * Format: int32
             * @description Times marked useful, less times marked not useful.
             */
            feedback: number;
            /** @description A summary made by consolidation. */
            generated_summary: string | null;
            /** @description It records a direct write, a table row, a correction or an invalidation, and is not recalled. */
            hidden: boolean;
            /** @description Retentio's id for it. */
            id: string;
            /**
             * Format: double
             * @description From 0 to 1, before decay.
             */
            importance: number;
            /** @description The type of interaction. */
            kind: string | null;
            /** @description The caller's own fields. */
            metadata: {
                [key: string]: unknown;
            };
            /** @description The speaker's name. */
            name: string | null;
            /** @description How it ended. */
            outcome: string | null;
            /** @description Some of its words were erased, and `[erased]` stands in their place. */
            partly_erased: boolean;
            /** @description It is kept out of recall and contexts until it is released: it tries to instruct the agent, or is `withheld`. */
            quarantined: boolean;
            /**
             * Format: date-time
             * @description When it was stored, by the database's clock.
             */
            recorded_at: string;
            /** @description The id of the revision that replaced it in recall. */
            revised_by: string | null;
            /** @description The id of the episode that this one revises. */
            revises: string | null;
            /** @description Who said it. */
            role: components["schemas"]["Role"];
            /**
             * Format: double
             * @description From -1 to 1.
             */
            sentiment: number | null;
            /** @description The conversation that it belongs to. */
            session: string | null;
            /** @description The speaker's id. */
            speaker_id: string | null;
            /** @description The caller's summary. */
            summary: string | null;
            /** @description The ids of the other episodes that were read to make that summary. It is forgotten with any of them. */
            summary_sources?: string[];
            supplied?: components["schemas"]["Supplied"] | null;
            /**
             * Format: date-time
             * @description When it was said.
             */
            time: string;
            /** @description Which agents can see it. */
            visibility: components["schemas"]["Visibility"];
            wish?: components["schemas"]["Wish"] | null;
            /** @description The wishes to be forgotten that hide it. */
            withheld?: components["schemas"]["Hold"][];
        };
        /** @description What an erasure would do to one episode. */
        EpisodeChange: {
            /** @description Its id. */
            id: string;
            /** @description All of it would go. */
            whole: boolean;
            /** @description The text that would go. */
            words: string[];
        };
        /** @description A page of episodes. */
        Episodes: {
            /** @description The page. */
            episodes: components["schemas"]["Episode"][];
            /** @description Null on the last page. */
            next_cursor: string | null;
        };
        /** @description How much an erasure removed. */
        Erased: {
            /** @description Sources' words on facts. */
            assertions: number;
            /** @description Episodes that lost some words, and stay. */
            edited: number;
            /** @description Episodes, the hidden ones behind direct writes aside. */
            episodes: number;
            /** @description Facts, past ones included, that nothing else supports. */
            facts: number;
            /** @description Paused working memories. */
            paused: number;
            /** @description Generated summaries. */
            summaries: number;
            /** @description Vectors. */
            vectors: number;
        };
        /**
         * @description How an export is written.
         * @enum {string}
         */
        ExportFormat: "jsonl" | "markdown" | "csv" | "graphml" | "neo4j_nodes" | "neo4j_relationships";
        /** @description Something that is true, or was, over one interval of time. */
        Fact: {
            /**
             * Format: double
             * @description From 0 to 1. It rises with each episode that says the same.
             */
            confidence: number;
            /** @description The ids of the facts of higher trust that say otherwise. */
            disputed_by: string[];
            due: string | null;
            /** @description The entity in whose memory it is. */
            entity: string;
            /** @description Stays the same as more is learned. */
            id: string;
            /**
             * Format: date-time
             * @description When it was last said.
             */
            last_said: string;
            /** @description It is known not to be so. */
            negated: boolean;
            /** @description The value. */
            object: string;
            outcome: components["schemas"]["Outcome"] | null;
            /** @description It is an open task, and its day has passed. */
            overdue: boolean;
            /** @description Such as `lives_in`. */
            predicate: string;
            /** @description Why the rule was made, or the fact withdrawn. */
            reason: string | null;
            recurrence: components["schemas"]["Recurrence"] | null;
            scope: components["schemas"]["RuleScope"] | null;
            /** @description Who set it, if it is a rule of an organisation or a project. */
            set_by: string | null;
            /** @description How many episodes say it. */
            source_count: number;
            /** @description The ids of the latest of them, newest first. */
            sources: string[];
            /** @description Where it stands. */
            status: components["schemas"]["Status"];
            /** @description Who or what it is about. The entity itself is named by its id. */
            subject: string;
            /** @description The id of the fact that took its place. */
            superseded_by: string | null;
            /** @description The fact as a sentence. */
            text: string;
            /** @description What a general predicate is of: the "followers" of a `count`. */
            topic: string | null;
            /** @description The highest trust among them. */
            trust: components["schemas"]["Trust"];
            /**
             * Format: date-time
             * @description When it became true, or was first heard of.
             */
            valid_from: string;
            valid_until: string | null;
        };
        /** @description A fact, why it is believed, and how it has changed. */
        FactDetail: {
            /** @description The fact. */
            fact: components["schemas"]["Fact"];
            /** @description The facts that it replaced, itself, and those that replaced it, oldest first. */
            revisions: components["schemas"]["Fact"][];
            /** @description What says it, oldest first, and then what ended or withdrew it. */
            sources: components["schemas"]["FactSource"][];
        };
        /** @description One episode's word on a fact. */
        FactSource: {
            /** @description Whether it states the fact, ends it or withdraws it. */
            effect: components["schemas"]["Effect"];
            /** @description The episode's id. */
            episode: string;
            /** @description The caller's id for the episode. */
            external_id: string | null;
            /** @description The speaker's name. */
            name: string | null;
            /** @description The words that say it. Null for a direct write, and once the episode has expired. */
            quote: string | null;
            /**
             * Format: date-time
             * @description When it was learned.
             */
            recorded_at: string;
            /** @description Who said it. */
            role: components["schemas"]["Role"];
            /**
             * Format: date-time
             * @description When it was said.
             */
            said_at: string;
            /** @description Its conversation. */
            session: string | null;
            /** @description The system that supplied it, or the extractor that found it. */
            source: string | null;
            /** @description How far it is believed. */
            trust: components["schemas"]["Trust"];
        };
        /** @description A page of facts, by subject and predicate, and then oldest first. */
        Facts: {
            /** @description Says so if the latest writes have not been read for facts yet. */
            degraded: string[];
            /** @description The page. */
            facts: components["schemas"]["Fact"][];
            /** @description Null on the last page. */
            next_cursor: string | null;
        };
        /** @description An erasure. It names exactly one of `episode`, `session`, `person`, `fact` and `everything`. */
        Forget: {
            /** @description The agent that asks, which cannot erase pinned facts, nor other agents' private episodes. With none, the application asks. */
            agent?: string | null;
            /** @description Shows what would be erased, and erases nothing. */
            dry_run?: boolean;
            /** @description The id of an episode. All its revisions go too. */
            episode?: string | null;
            /** @description The whole entity. */
            everything?: boolean;
            /** @description The id of a fact: the words that say it, in its sources and in the replies that repeat it. */
            fact?: string | null;
            /** @description The name or speaker id of one person within the entity: their turns, and what others said of them. */
            person?: string | null;
            /** @description A session. */
            session?: string | null;
            /** @description Waits longer for other readers of a SQLite store, which keep its log from being emptied. */
            wait?: boolean;
        };
        /** @description What an erasure did, or would do. */
        Forgotten: components["schemas"]["Erased"] & {
            /** @description The id of the audit record, if anything was erased. */
            audit_id: string | null;
            /** @description Nothing was changed. */
            dry_run: boolean;
            /** @description No read returns the text, but SQLite's log has yet to be emptied of it. */
            files_pending: boolean;
            /** @description The ids of episodes that stay, and have the fact's value or a name that the person shares. They are for review. */
            mentions: string[];
            preview: components["schemas"]["Preview"] | null;
            /** @description Surviving episodes that lost something, and are read again. */
            requeued: number;
        };
        /** @description Things, and the facts between them. */
        Graph: {
            /** @description Says so if the latest writes have not been read for facts yet. */
            degraded: string[];
            /** @description The nearest first. */
            edges: components["schemas"]["Edge"][];
            /** @description The ends of the edges. */
            nodes: components["schemas"]["Node"][];
            /** @description The limit left some out. */
            truncated: boolean;
        };
        /** @description Why an episode is hidden, and for how long. */
        Hold: {
            erase_at: string | null;
            /** @description The id of the episode that asked for something to be forgotten. */
            wish: string;
        };
        /**
         * @description A kind of file.
         * @enum {string}
         */
        ImportFormat: "chatgpt" | "claude" | "claude_code" | "messages" | "mem0" | "mcp_memory" | "transcript" | "table" | "retentio" | "codex" | "gemini" | "slack" | "telegram" | "mail" | "markdown" | "tickets";
        /** @description What an import did, or in a dry run would do. */
        ImportReport: {
            /** @description The columns of a table; of several, the first. */
            columns: string[];
            /** @description Nothing was stored. */
            dry_run: boolean;
            /**
             * Format: int64
             * @description Those that were stored already.
             */
            duplicates: number;
            /** @description The entities that the file is about. */
            entities: string[];
            /**
             * Format: int64
             * @description Duplicates of episodes that were erased, which stay so.
             */
            erased: number;
            format: components["schemas"]["ImportFormat"] | null;
            /**
             * Format: int64
             * @description Messages, memories and rows that were new.
             */
            imported: number;
            /** @description What is left out on purpose, such as images and abandoned branches, and how much of each. */
            left_out: {
                [key: string]: number;
            };
            /**
             * Format: int64
             * @description New episodes that try to instruct the agent, and are held back until released.
             */
            quarantined: number;
            /**
             * Format: int64
             * @description Credentials that were replaced.
             */
            redactions: number;
            /**
             * Format: int64
             * @description Records that could not be stored.
             */
            skipped: number;
            /** @description Where each of those is, and why; up to 10,000. */
            skipped_records: components["schemas"]["SkippedRecord"][];
            /** @description What was assumed, and how to say otherwise. */
            warnings: string[];
        };
        /** @description One piece of a working memory. */
        Item: {
            expires_at?: components["schemas"]["Time"] | null;
            /** @description A heading that it shares with its neighbours, such as the date of its session. */
            heading?: string | null;
            /** @description Names it, for updates. A random one is given by default. */
            id?: string;
            /** @description What it is. */
            kind: components["schemas"]["ItemKind"];
            /** @description Its place among the items of its kind. Those with none keep the order in which they were added. */
            order?: number[] | null;
            /**
             * Format: double
             * @description From 0 to 1; by default, that of its kind.
             */
            priority?: number | null;
            /** @description A remark in brackets after it, such as "confirmed". */
            remark?: string | null;
            /** @description Who said it. */
            speaker?: string | null;
            /** @description Its text. */
            text: string;
        };
        /**
         * @description What an item is. Kinds are rendered in this order, the stable ones first, so that providers' prompt caches hit.
         * @enum {string}
         */
        ItemKind: "constraint" | "profile" | "task" | "fact" | "episode" | "turn" | "tool_result" | "thought";
        /** @description Work still to do for one episode. */
        JobInfo: {
            /**
             * Format: int32
             * @description How many attempts have failed.
             */
            attempts: number;
            due_at: string | null;
            /** @description Its entity. */
            entity: string;
            /** @description The id of its episode. */
            episode: string;
            /** @description Why the last one did. */
            error: string | null;
            /** @description `index`, `consolidate`, `link` or `index_derived`. */
            kind: string;
            /**
             * Format: date-time
             * @description When it was asked for.
             */
            queued_at: string;
            /** @description Whether it will be tried. */
            state: components["schemas"]["JobState"];
        };
        /**
         * @description Whether a job will be tried.
         * @enum {string}
         */
        JobState: "pending" | "failed";
        /** @description A page of jobs. */
        Jobs: {
            /** @description The page. */
            jobs: components["schemas"]["JobInfo"][];
            /** @description Null on the last page. */
            next_cursor: string | null;
        };
        /**
         * @description What a key may do. Each role includes those before it.
         * @enum {string}
         */
        KeyRole: "read" | "write" | "admin" | "operator";
        /** @description A page of API keys, revoked ones included. */
        Keys: {
            /** @description The page. */
            keys: components["schemas"]["ApiKey"][];
            /** @description Null on the last page. */
            next_cursor: string | null;
        };
        /** @description An item that did not fit. */
        LeftOut: {
            /** @description The id of its episode or fact, or its place in the request. */
            id: string;
            /** @description What it is. */
            kind: components["schemas"]["ItemKind"];
            /**
             * Format: double
             * @description Its priority.
             */
            priority: number;
            /** @description How its text starts. */
            text: string;
        };
        /** @description A fact that an erasure would remove. */
        LostFact: {
            /** @description Its id. */
            id: string;
            /** @description Its sentence. */
            text: string;
        };
        /**
         * @description How episodes are ranked.
         * @enum {string}
         */
        Mode: "fast" | "best" | "classic";
        /** @description An episode to store. Only `content` is required. */
        NewEpisode: {
            /** @description What was done. */
            actions?: string[];
            /** @description The agent that was serving the entity. */
            agent?: string | null;
            /** @description `false` keeps it searchable, but learns no facts from it. */
            consolidate?: boolean | null;
            /** @description The text. JSON also takes an array of content parts, whose text is kept in order. */
            content: string;
            /** @description What the entity is, such as `person`, `organisation` or `project`. */
            entity_type?: string | null;
            expires_at?: components["schemas"]["Time"] | null;
            /** @description The caller's id for it. Writing it again stores nothing. */
            external_id?: string | null;
            /**
             * Format: double
             * @description From 0 to 1; by default the importance rules decide.
             */
            importance?: number | null;
            /** @description The type of interaction, such as `support_ticket`. */
            kind?: string | null;
            /** @description The caller's own fields. */
            metadata?: {
                [key: string]: unknown;
            };
            /** @description The speaker's name. */
            name?: string | null;
            /** @description How it ended, such as `resolved` or `escalated`. */
            outcome?: string | null;
            /** @description Who said it; `user` by default. */
            role?: components["schemas"]["Role"];
            /**
             * Format: double
             * @description From -1 to 1.
             */
            sentiment?: number | null;
            /** @description The conversation that it belongs to. */
            session?: string | null;
            /** @description The speaker's id, where names are not unique. */
            speaker_id?: string | null;
            /** @description The caller's summary, which is searched too. */
            summary?: string | null;
            time?: components["schemas"]["Time"] | null;
            visibility?: components["schemas"]["Visibility"] | null;
        };
        /** @description A fact to write. */
        NewFact: {
            /**
             * Format: double
             * @description From 0.4 to 1. By default 1 if pinned, 0.6 if imported, and otherwise 0.75.
             */
            confidence?: number | null;
            due?: components["schemas"]["Time"] | null;
            /** @description It is known not to be so. */
            negated?: boolean;
            /** @description The value. */
            object: string;
            /** @description Such as `lives_in`. One that is not in the table of predicates holds many values. */
            predicate: string;
            /** @description Why a rule or decision was made. */
            reason?: string | null;
            /** @description Who or what it is about; by default, the entity. */
            subject?: string | null;
            /** @description The fact as a sentence; by default, one is made. */
            text?: string | null;
            /** @description What a general predicate is of: the "followers" of a `count`. */
            topic?: string | null;
            valid_from?: components["schemas"]["Time"] | null;
            valid_until?: components["schemas"]["Time"] | null;
        };
        /** @description A thing that facts are about. */
        Node: {
            /** @description Its other names. */
            aliases: string[];
            /** @description Its name. The entity itself is named by its id. */
            name: string;
            /** @description It is a named thing, not a plain value such as "vegetarian". Only named things lead further. */
            named: boolean;
        };
        /** @description The request of an operation that needs none. Pass `()`. */
        Nothing: Record<string, unknown>;
        /**
         * @description What to do when an `external_id` is stored already with other content.
         * @enum {string}
         */
        OnConflict: "refuse" | "revise" | "keep";
        /** @description A turn whose messages have been stored. */
        OpenTurn: {
            /** @description Names the last of them, for `end_turn`. */
            after: string;
            /** @description What to give the model, beside the messages. */
            context: components["schemas"]["Primed"];
            /** @description How many of those try to instruct the agent, and are held back until released. */
            quarantined: number;
            /** @description The session in which they were stored. */
            session: string;
            /** @description How many were new. */
            stored: number;
        };
        /**
         * @description How a task, a plan or a problem ended, or how a remedy fared.
         * @enum {string}
         */
        Outcome: "done" | "dropped";
        /** @description A working memory to put aside. A `WorkingMemory` converts into one. */
        Pause: {
            /** @description The agent that it belongs to. Only the same agent can resume it. */
            agent?: string | null;
            /** @description Its budget, which they must fit. */
            budget?: number | null;
            encoding?: components["schemas"]["Encoding"] | null;
            /** @description Its name, in place of any with the same; a new one by default. */
            id?: string | null;
            /** @description Its items, as `context` returns them. */
            items?: components["schemas"]["Item"][];
            /**
             * Format: int32
             * @description How long to keep it; a day by default, up to 90 days.
             */
            ttl_seconds?: number | null;
        };
        /** @description A working memory that has been put aside. */
        Paused: {
            /**
             * Format: date-time
             * @description When it is dropped.
             */
            expires_at: string;
            /** @description Its name. */
            id: string;
        };
        /** @description What an erasure would remove. Each list has up to 1,000 entries, and each text up to 300 bytes. */
        Preview: {
            /** @description The episodes that would go, or lose words. */
            episodes: components["schemas"]["EpisodeChange"][];
            /** @description The facts that would go. */
            facts: components["schemas"]["LostFact"][];
        };
        /** @description A working memory, rendered. */
        Primed: {
            /** @description The budget. */
            budget: number;
            /** @description What the search had to do without, and why. */
            degraded: string[];
            /** @description The vocabulary in which they are counted. */
            encoding: components["schemas"]["Encoding"];
            /** @description What is in the text, in order. */
            items: components["schemas"]["Item"][];
            /** @description What did not fit, highest priority first. */
            left_out: components["schemas"]["LeftOut"][];
            /** @description The text for the prompt. */
            text: string;
            /** @description Its length, never over the budget. */
            tokens: number;
            /** @description The tokens of each kind of item. The rest are headings. */
            tokens_by_kind: {
                [key: string]: number;
            };
            /**
             * Format: double
             * @description The share of the budget in use, from 0 to 1.
             */
            utilisation: number;
        };
        /** @description Why a request failed. */
        Problem: {
            /** @description The kind of failure. The names are stable. */
            code: components["schemas"]["Code"];
            /** @description The cause and the remedy. */
            detail: string;
            /**
             * Format: int32
             * @description The HTTP status.
             */
            status: number;
            /** @description The name of the status. */
            title: string;
        };
        /** @description What is firmly known, in the order in which a context shows it. */
        Profile: {
            /** @description Says so if the latest writes have not been read for facts yet. */
            degraded: string[];
            /** @description Current facts with a confidence of 0.6 and up: pinned ones, what bears on safety, who someone is, and then the latest said. */
            facts: components["schemas"]["Fact"][];
            /** @description Standing rules and decisions. */
            rules: components["schemas"]["Fact"][];
        };
        /** @description Background work. */
        QueueStatus: {
            /**
             * Format: int64
             * @description Jobs that have failed for good.
             */
            failed: number;
            /**
             * Format: double
             * @description How long the oldest pending one has waited.
             */
            oldest_seconds: number;
            /**
             * Format: int64
             * @description Jobs still to run.
             */
            pending: number;
        };
        /** @description Work that has been put in the queue. */
        Queued: {
            /** @description How much. */
            queued: number;
        };
        /** @description A search of an entity's memory. Text converts into one. */
        Recall: {
            /** @description The agent that asks. It also sees what is private to it. */
            agent?: string | null;
            /** @description Other entities of the tenant to search as well. */
            also?: string[];
            /**
             * Format: int64
             * @description A model that would run past this is left out, and the reply says so. 0 means none.
             */
            deadline_ms?: number | null;
            /** @description Prefers hits that differ from one another, by maximal marginal relevance. */
            diverse?: boolean;
            /**
             * Format: double
             * @description From 0, difference alone, to 1, score alone; 0.6 by default. It implies `diverse`.
             */
            diversity_lambda?: number | null;
            /** @description Shows what each feature added to each hit's score. */
            explain?: boolean;
            /**
             * Format: double
             * @description How much feedback counts.
             */
            feedback_weight?: number | null;
            /** @description Only episodes that this agent wrote. */
            from_agent?: string | null;
            /**
             * Format: double
             * @description The age at which recency has halved; 30 by default.
             */
            half_life_days?: number | null;
            /**
             * Format: double
             * @description How much importance counts.
             */
            importance_weight?: number | null;
            /** @description Only episodes of one of these kinds. */
            kinds?: string[];
            /** @description The most episodes to return, and the most facts: 10 by default, up to 200. */
            limit?: number | null;
            /** @description Only episodes whose metadata has all these values. */
            metadata?: {
                [key: string]: unknown;
            };
            /**
             * Format: double
             * @description Only episodes at least this important.
             */
            min_importance?: number | null;
            /**
             * Format: double
             * @description Hits of lower relevance are held back. With 0, none is.
             */
            min_relevance?: number | null;
            mode?: components["schemas"]["Mode"] | null;
            now?: components["schemas"]["Time"] | null;
            /** @description Only episodes with this outcome, in any letter case. */
            outcome?: string | null;
            /** @description What to find. With none, recency and importance decide the order. */
            query?: string;
            /**
             * Format: double
             * @description How much recency counts; about 1 is worth one more matching word. In `classic`, its share of the score.
             */
            recency_weight?: number | null;
            role?: components["schemas"]["Role"] | null;
            /** @description Only episodes of this session. */
            session?: string | null;
            since?: components["schemas"]["Time"] | null;
            until?: components["schemas"]["Time"] | null;
        };
        /** @description What a search found, best first. */
        Recalled: {
            /** @description What the search had to do without, and why. */
            degraded: string[];
            /** @description What was said and done. */
            episodes: components["schemas"]["RecalledEpisode"][];
            /** @description Why each fact was found, by its id, if the request asked. */
            fact_explanations: {
                [key: string]: components["schemas"]["Contribution"][];
            };
            /** @description What is known. */
            facts: components["schemas"]["Fact"][];
        };
        /** @description An episode that a search found. */
        RecalledEpisode: {
            /** @description The agent that wrote it. */
            agent: string | null;
            /** @description The text, whole. */
            content: string;
            /** @description The entity that it is about. */
            entity: string;
            /** @description Why it ranks where it does, if the request asked. */
            explanation?: components["schemas"]["Contribution"][];
            /** @description The caller's id for it. */
            external_id: string | null;
            /** @description Retentio's id for it. */
            id: string;
            /**
             * Format: double
             * @description From 0 to 1.
             */
            importance: number;
            /** @description The type of interaction. */
            kind: string | null;
            /** @description The caller's own fields. */
            metadata: {
                [key: string]: unknown;
            };
            /** @description The speaker's name. */
            name: string | null;
            /** @description How it ended. */
            outcome: string | null;
            /** @description The part that matches best, if the text is long. */
            passage: string | null;
            /**
             * Format: double
             * @description From 0 to 1, with the same meaning for every query.
             */
            relevance: number;
            /** @description Who said it. */
            role: components["schemas"]["Role"];
            /** @description The conversation that it belongs to. */
            session: string | null;
            /**
             * Format: date-time
             * @description When it was said.
             */
            time: string;
        };
        /** @description What became of one episode. */
        Receipt: {
            /** @description It is a duplicate with other content, and the stored one was kept. */
            conflict: boolean;
            /** @description Nothing was stored, since its `external_id` is known. */
            duplicate: boolean;
            /** @description It is a duplicate of an episode that was erased. */
            erased: boolean;
            /** @description The caller's id for it. */
            external_id: string | null;
            /** @description Its id, or that of the episode which it duplicates. Null only if that one was erased. */
            id: string | null;
            /** @description It tries to instruct the agent, and is held back until released. */
            quarantined: boolean;
            /** @description How many credentials were replaced in it. */
            redactions: number;
            /** @description How far it has got. */
            state: components["schemas"]["State"];
        };
        /** @description The reports of one problem, also those from before it was last fixed. */
        Recurrence: {
            /** @description How many. A conversation or a ticket counts once. */
            count: number;
            /** @description When each was made, oldest first. */
            reported_at: string[];
            /** @description The remedies, oldest first. */
            tried: components["schemas"]["Attempt"][];
        };
        /** @description Episodes to store. Text, an episode or a list of episodes converts into one. */
        Remember: {
            /** @description The agent of those that name none. */
            agent?: string | null;
            /**
             * Format: int64
             * @description When to stop waiting; two minutes by default, and 0 means never. The episodes are stored either way.
             */
            deadline_ms?: number | null;
            /** @description Up to 1,000, together with `messages`. */
            episodes?: components["schemas"]["NewEpisode"][];
            /** @description Messages in OpenAI's or Anthropic's shape. They are stored after `episodes`. */
            messages?: {
                [key: string]: unknown;
            }[];
            /** @description What to do when an `external_id` is stored already with other content. */
            on_conflict?: components["schemas"]["OnConflict"];
            /** @description Stores an episode even though one with its `external_id` was erased. */
            restore_erased?: boolean;
            /** @description The session of those that name none. */
            session?: string | null;
            /** @description How far they, and the entity's earlier writes, must have got before the reply. */
            wait?: components["schemas"]["Wait"];
        };
        /** @description What a write did. */
        Remembered: {
            /** @description Why the state asked for was not reached. */
            degraded: string[];
            /** @description One for each episode, in order. */
            episodes: components["schemas"]["Receipt"][];
            /** @description Parts of the messages that were not text, such as images. */
            skipped_parts: number;
            /** @description What is worth knowing although all went as it should, such as turns in a language that gives no facts. */
            warnings: string[];
        };
        /** @description Which jobs to try again now, of those that have failed or are backing off. */
        RetryJobs: {
            /** @description Only this entity's. */
            entity?: string | null;
        };
        /**
         * @description Who said it.
         * @enum {string}
         */
        Role: "user" | "assistant" | "system" | "tool" | "note";
        /**
         * @description Where a rule applies.
         * @enum {string}
         */
        RuleScope: "personal" | "project";
        /** @description A search of all of a tenant's entities. Text converts into one. */
        Search: {
            /** @description The agent that asks. It also sees what is private to it. */
            agent?: string | null;
            /** @description Only episodes of one of these kinds. */
            kinds?: string[];
            /** @description The most episodes to return: 10 by default, up to 200. */
            limit?: number | null;
            /** @description Only episodes whose metadata has all these values. */
            metadata?: {
                [key: string]: unknown;
            };
            /**
             * Format: double
             * @description Hits of lower relevance are held back. With 0, none is.
             */
            min_relevance?: number | null;
            /** @description The most episodes of any one entity. With 1, the reply is a list of entities. */
            per_entity?: number | null;
            /** @description What to find. */
            query: string;
            role?: components["schemas"]["Role"] | null;
            since?: components["schemas"]["Time"] | null;
            until?: components["schemas"]["Time"] | null;
        };
        /** @description What a search across entities found, best first. */
        Searched: {
            /** @description What the search could not look at, and why. */
            degraded: string[];
            /** @description Each names its entity. */
            episodes: components["schemas"]["RecalledEpisode"][];
        };
        /** @description Says what an entity is. A field that is not given stays as it was. */
        SetEntity: {
            /** @description All the names and speaker ids that mean the entity itself. Facts about them become facts about it. An agent cannot set them. */
            aliases?: string[] | null;
            /** @description Such as `person`, `organisation` or `project`. For anything but a person, "we" means the entity. */
            entity_type?: string | null;
        };
        /** @description A wait for an entity's background work. */
        Settle: {
            /**
             * Format: int64
             * @description When to stop waiting; never by default.
             */
            deadline_ms?: number | null;
            wait?: components["schemas"]["Wait"] | null;
        };
        /** @description The work that was left when the wait ended. */
        Settled: {
            /** @description Why. */
            degraded: string[];
            /** @description Jobs that have failed for good. */
            failed: number;
            /** @description Jobs still to run. */
            pending: number;
        };
        /** @description A record that could not be stored. */
        SkippedRecord: {
            /** @description The cause and the remedy. */
            reason: string;
            /** @description Where it is in the file. */
            record: string;
        };
        /**
         * @description How far an episode has got.
         * @enum {string}
         */
        State: "stored" | "searchable" | "consolidated" | "failed";
        /**
         * @description Where a fact stands.
         * @enum {string}
         */
        Status: "current" | "scheduled" | "disputed" | "superseded" | "invalidated";
        /** @description The state of a store, as one tenant sees it. */
        StatusReport: {
            /** @description The embedder in the settings. */
            embedder: string | null;
            /**
             * Format: int64
             * @description How many entities the tenant has.
             */
            entities: number;
            /**
             * Format: int64
             * @description How many episodes they have.
             */
            episodes: number;
            /** @description What reads episodes for facts. */
            extractor: string | null;
            /** @description Erased text is out of every read, but SQLite's log has yet to be emptied of it. */
            files_pending: boolean;
            /**
             * Format: int64
             * @description The version of its format.
             */
            format: number;
            /** @description Their background work. */
            jobs: components["schemas"]["QueueStatus"];
            /** @description The language model in the settings. */
            llm: string | null;
            /** @description The reranker in the settings. */
            reranker: string | null;
            /** @description Where the store is. */
            store: string;
            /** @description The fingerprint of the embedder that made the store's vectors. */
            store_embedder: string | null;
            /**
             * Format: int64
             * @description How many turns gave no facts because the extractor does not read their language.
             */
            unsupported_language: number;
            /** @description Retentio's version. */
            version: string;
            /** @description What needs attention, and the remedy. */
            warnings: string[];
        };
        /** @description Claims that came with an episode, and were not extracted from it. */
        Supplied: {
            claims: components["schemas"]["Claim"][];
            /** @description The system that they came from, such as `crm`. */
            source: string | null;
            trust: components["schemas"]["Trust"];
        };
        /** @description Removes the text of the tenant's expired episodes now, rather than at the next scheduled sweep. */
        Sweep: {
            /** @description Counts what would be removed, and removes nothing. */
            dry_run?: boolean;
        };
        /** @description What a sweep did, or would do. */
        Swept: {
            /** @description Nothing was changed. */
            dry_run: boolean;
            /** @description The entities that they belong to. */
            entities: number;
            /** @description Episodes whose text was removed. */
            episodes: number;
            /** @description SQLite's log has yet to be emptied of the text. */
            files_pending: boolean;
        };
        /** @description How one action has fared on one kind of problem. */
        Tally: {
            /** @description What was done, or the tool that was called. */
            action: string;
            /** @description How often it did not. */
            failures: number;
            /** @description How the tool's latest error began. */
            last_error: string | null;
            /**
             * Format: date-time
             * @description When it was last tried.
             */
            last_tried: string;
            /** @description The episode's `issue_category` metadata, or else its kind. A tool call has none. */
            problem: string | null;
            /** @description How often it worked. */
            successes: number;
        };
        /** @description RFC 3339. Input also takes a plain date, or Unix seconds. */
        Time: string | number;
        /** @description A sum in one currency or unit. */
        Total: {
            /**
             * Format: double
             * @description The sum.
             */
            amount: number;
            /** @description How many entries it rests on. */
            entries: number;
            /** @description The ids of the latest 100 of those facts, newest first. */
            facts: string[];
            /** @description Who spent or logged it. */
            subject: string;
            /** @description The two together, as `$1,671.49`. */
            text: string;
            /** @description Such as `$`, `CHF` or `steps`. Empty for money whose currency was not said. */
            unit: string;
        };
        /** @description Sums. */
        Totals: {
            /** @description Says so if the latest writes have not been read for facts yet. */
            degraded: string[];
            /** @description One for each subject and each currency or unit. */
            totals: components["schemas"]["Total"][];
        };
        /**
         * @description How far a source is believed, lowest first. Lower trust never supersedes higher.
         * @enum {string}
         */
        Trust: "tool" | "agent" | "import" | "person" | "application";
        /** @description One turn of an agent: a conversation that is waiting for the model's reply. Text converts into one. */
        Turn: {
            /** @description The agent that is serving the entity. */
            agent?: string | null;
            /** @description How to make the context. Its query is the user's last message by default, and its `agent` is not read. */
            context?: components["schemas"]["Context"];
            /**
             * @description The conversation so far, in OpenAI's or Anthropic's shape. Only the turns that are new are stored, and system
             *     messages never are.
             */
            messages?: {
                [key: string]: unknown;
            }[];
            /** @description The `reply_id` of the reply that the messages follow, for a client that does not send the history again. */
            previous_reply_id?: string | null;
            /** @description The conversation's name. Without it, the messages go on from the stored turns that they repeat. */
            session?: string | null;
        };
        /**
         * @description Which of an entity's agents can see an episode, and what is learned from it.
         * @enum {string}
         */
        Visibility: "shared" | "private";
        /**
         * @description How far a write must have got.
         * @enum {string}
         */
        Wait: "stored" | "searchable" | "consolidated";
        /** @description What came of a wish to be forgotten. */
        Wish: {
            /** @description The predicates of what it matched. Empty if nothing did. */
            kinds: string[];
            /** @description It was released, and so hides nothing. */
            undone: boolean;
        };
        /** @description How actions have fared. */
        Worked: {
            /** @description The most successful first, up to 1,000. */
            actions: components["schemas"]["Tally"][];
        };
        /** @description Facts to write, with no extraction. A fact, or a list of them, converts into one. */
        WriteFacts: {
            /** @description The agent that writes them. */
            agent?: string | null;
            episode?: components["schemas"]["NewEpisode"] | null;
            /** @description The caller's id for this write. Writing it again stores nothing. */
            external_id?: string | null;
            /** @description Up to 1,000. */
            facts: components["schemas"]["NewFact"][];
            /** @description What to do when that id is stored already with other facts. A revision retires those. */
            on_conflict?: components["schemas"]["OnConflict"];
            /** @description Stores them even though a write with this `external_id` was erased. */
            restore_erased?: boolean;
            /** @description The system that they come from, such as `crm`. */
            source?: string | null;
            time?: components["schemas"]["Time"] | null;
            trust?: components["schemas"]["Trust"] | null;
            visibility?: components["schemas"]["Visibility"] | null;
        };
        /** @description What a write of facts did. */
        WrittenFacts: {
            /** @description Their sources: one if the request has an `episode` or an `external_id`, and otherwise one for each fact. */
            episodes: components["schemas"]["Receipt"][];
            /** @description Each as it now stands, in order. Those whose episode is quarantined, or was erased, are left out. */
            facts: components["schemas"]["Fact"][];
        };
    };
    responses: {
        /** @description Why the request failed. With 429, 503 and 504, Retry-After says when to try again. */
        Problem: {
            headers: {
                [name: string]: unknown;
            };
            content: {
                "application/problem+json": components["schemas"]["Problem"];
            };
        };
    };
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type ApiKey = components['schemas']['ApiKey'];
export type Attempt = components['schemas']['Attempt'];
export type Audit = components['schemas']['Audit'];
export type AuditAction = components['schemas']['AuditAction'];
export type AuditRecord = components['schemas']['AuditRecord'];
export type Brief = components['schemas']['Brief'];
export type Claim = components['schemas']['Claim'];
export type Code = components['schemas']['Code'];
export type Conflict = components['schemas']['Conflict'];
export type Conflicts = components['schemas']['Conflicts'];
export type Consolidate = components['schemas']['Consolidate'];
export type Context = components['schemas']['Context'];
export type Contribution = components['schemas']['Contribution'];
export type CreateKey = components['schemas']['CreateKey'];
export type CreatedKey = components['schemas']['CreatedKey'];
export type DatedFacts = components['schemas']['DatedFacts'];
export type Discarded = components['schemas']['Discarded'];
export type Edge = components['schemas']['Edge'];
export type Effect = components['schemas']['Effect'];
export type Encoding = components['schemas']['Encoding'];
export type EndTurn = components['schemas']['EndTurn'];
export type Entities = components['schemas']['Entities'];
export type EntityInfo = components['schemas']['EntityInfo'];
export type Episode = components['schemas']['Episode'];
export type EpisodeChange = components['schemas']['EpisodeChange'];
export type Episodes = components['schemas']['Episodes'];
export type Erased = components['schemas']['Erased'];
export type ExportFormat = components['schemas']['ExportFormat'];
export type Fact = components['schemas']['Fact'];
export type FactDetail = components['schemas']['FactDetail'];
export type FactSource = components['schemas']['FactSource'];
export type Facts = components['schemas']['Facts'];
export type Forget = components['schemas']['Forget'];
export type Forgotten = components['schemas']['Forgotten'];
export type Graph = components['schemas']['Graph'];
export type Hold = components['schemas']['Hold'];
export type ImportFormat = components['schemas']['ImportFormat'];
export type ImportReport = components['schemas']['ImportReport'];
export type Item = components['schemas']['Item'];
export type ItemKind = components['schemas']['ItemKind'];
export type JobInfo = components['schemas']['JobInfo'];
export type JobState = components['schemas']['JobState'];
export type Jobs = components['schemas']['Jobs'];
export type KeyRole = components['schemas']['KeyRole'];
export type Keys = components['schemas']['Keys'];
export type LeftOut = components['schemas']['LeftOut'];
export type LostFact = components['schemas']['LostFact'];
export type Mode = components['schemas']['Mode'];
export type NewEpisode = components['schemas']['NewEpisode'];
export type NewFact = components['schemas']['NewFact'];
export type Node = components['schemas']['Node'];
export type Nothing = components['schemas']['Nothing'];
export type OnConflict = components['schemas']['OnConflict'];
export type OpenTurn = components['schemas']['OpenTurn'];
export type Outcome = components['schemas']['Outcome'];
export type Pause = components['schemas']['Pause'];
export type Paused = components['schemas']['Paused'];
export type Preview = components['schemas']['Preview'];
export type Primed = components['schemas']['Primed'];
export type Problem = components['schemas']['Problem'];
export type Profile = components['schemas']['Profile'];
export type QueueStatus = components['schemas']['QueueStatus'];
export type Queued = components['schemas']['Queued'];
export type Recall = components['schemas']['Recall'];
export type Recalled = components['schemas']['Recalled'];
export type RecalledEpisode = components['schemas']['RecalledEpisode'];
export type Receipt = components['schemas']['Receipt'];
export type Recurrence = components['schemas']['Recurrence'];
export type Remember = components['schemas']['Remember'];
export type Remembered = components['schemas']['Remembered'];
export type RetryJobs = components['schemas']['RetryJobs'];
export type Role = components['schemas']['Role'];
export type RuleScope = components['schemas']['RuleScope'];
export type Search = components['schemas']['Search'];
export type Searched = components['schemas']['Searched'];
export type SetEntity = components['schemas']['SetEntity'];
export type Settle = components['schemas']['Settle'];
export type Settled = components['schemas']['Settled'];
export type SkippedRecord = components['schemas']['SkippedRecord'];
export type State = components['schemas']['State'];
export type Status = components['schemas']['Status'];
export type StatusReport = components['schemas']['StatusReport'];
export type Supplied = components['schemas']['Supplied'];
export type Sweep = components['schemas']['Sweep'];
export type Swept = components['schemas']['Swept'];
export type Tally = components['schemas']['Tally'];
export type Time = components['schemas']['Time'];
export type Total = components['schemas']['Total'];
export type Totals = components['schemas']['Totals'];
export type Trust = components['schemas']['Trust'];
export type Turn = components['schemas']['Turn'];
export type Visibility = components['schemas']['Visibility'];
export type Wait = components['schemas']['Wait'];
export type Wish = components['schemas']['Wish'];
export type Worked = components['schemas']['Worked'];
export type WriteFacts = components['schemas']['WriteFacts'];
export type WrittenFacts = components['schemas']['WrittenFacts'];
export type ResponseProblem = components['responses']['Problem'];
export type $defs = Record<string, never>;
export interface operations {
    episodes: {
        parameters: {
            query?: {
                /** @description The agent that asks. It also sees what is private to it. */
                agent?: string;
                /** @description The `next_cursor` of the page before. */
                cursor?: string;
                /** @description Only the one with this id of the caller's, and its revisions. */
                external_id?: string;
                /** @description Lists every agent's private episodes too. Only the application can, and only if it names no `agent`. */
                include_private?: boolean;
                /** @description 100 by default, up to 1,000. */
                limit?: number;
                /** @description Starts from the last one stored. */
                newest_first?: boolean;
                /** @description Only those that are quarantined, or only those that are not. */
                quarantined?: boolean;
                /** @description Only those of this session. */
                session?: string;
            };
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Episodes"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    remember: {
        parameters: {
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Remember"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Remembered"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    recall: {
        parameters: {
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Recall"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Recalled"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    context: {
        parameters: {
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Context"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Primed"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    brief: {
        parameters: {
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Brief"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Primed"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    begin_turn: {
        parameters: {
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Turn"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OpenTurn"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    end_turn: {
        parameters: {
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["EndTurn"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Remembered"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    episode: {
        parameters: {
            query?: {
                /** @description The agent that asks, which does not see other agents' private episodes. */
                agent?: string;
            };
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
                /** @description Retentio's id for it. */
                id: string;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Episode"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    forget_episode: {
        parameters: {
            query?: {
                /** @description The agent that asks, which cannot erase other agents' private episodes. */
                agent?: string;
                /** @description Shows what would be erased, and erases nothing. */
                dry_run?: boolean;
                /** @description Waits longer for other readers of a SQLite store, which keep its log from being emptied. */
                wait?: boolean;
            };
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
                /** @description Retentio's id for it. All its revisions go too. */
                id: string;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Forgotten"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    feedback: {
        parameters: {
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
                /** @description Retentio's id for it. */
                id: string;
            };
        };
        requestBody?: {
            content: {
                "application/json": {
                    /** @description The agent that says so, which does not see other agents' private episodes. */
                    agent?: string | null;
                    /** @description `true` by default. With `false` it ranks lower. */
                    useful?: boolean | null;
                };
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Episode"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    buffer: {
        parameters: {
            query?: {
                /** @description The agent that asks. It also sees what is private to it. */
                agent?: string;
                /** @description How many of its last turns; 20 by default. */
                turns?: number;
            };
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
                /** @description The session. */
                session: string;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Episodes"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    settle: {
        parameters: {
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Settle"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Settled"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    pause: {
        parameters: {
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Pause"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Paused"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    resume: {
        parameters: {
            query?: {
                /** @description The agent that paused it. */
                agent?: string;
            };
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
                /** @description Its name. */
                id: string;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Primed"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    discard_paused: {
        parameters: {
            query?: {
                /** @description The agent that paused it. */
                agent?: string;
            };
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
                /** @description Its name. */
                id: string;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Discarded"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    describe: {
        parameters: {
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EntityInfo"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    forget_entity: {
        parameters: {
            query?: {
                /** @description The agent that asks, which is refused if a fact is pinned. Other agents' private episodes stay. */
                agent?: string;
                /** @description Shows what would be erased, and erases nothing. */
                dry_run?: boolean;
                /** @description Waits longer for other readers of a SQLite store, which keep its log from being emptied. */
                wait?: boolean;
            };
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Forgotten"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    set_entity: {
        parameters: {
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["SetEntity"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EntityInfo"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    facts: {
        parameters: {
            query?: {
                /** @description The agent that asks. It also sees what is private to it. */
                agent?: string;
                /** @description Other entities of the tenant whose facts are listed as well. */
                also?: string[];
                /** @description What was true at this time. Statuses are as they were then. */
                as_of?: components["schemas"]["Time"];
                /** @description The `next_cursor` of the page before. */
                cursor?: string;
                /** @description Facts of every status. */
                history?: boolean;
                /** @description What the store believed at this time. */
                known_at?: components["schemas"]["Time"];
                /** @description 100 by default, up to 1,000. */
                limit?: number;
                /** @description Only those with this predicate. */
                predicate?: string;
                /** @description Only those with this status. */
                status?: components["schemas"]["Status"];
                /** @description Only those about this person or thing. */
                subject?: string;
                /** @description Only those of this topic. */
                topic?: string;
            };
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Facts"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    write_facts: {
        parameters: {
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["WriteFacts"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WrittenFacts"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    profile: {
        parameters: {
            query?: {
                /** @description The agent that asks. It also sees what is private to it. */
                agent?: string;
                /** @description Now by default. */
                as_of?: components["schemas"]["Time"];
            };
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Profile"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    fact: {
        parameters: {
            query?: {
                /** @description The agent that asks. It also sees what is private to it. */
                agent?: string;
            };
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
                /** @description Its id. */
                id: string;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["FactDetail"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    correct: {
        parameters: {
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
                /** @description The id of the wrong fact. */
                id: string;
            };
        };
        requestBody: {
            content: {
                "application/json": {
                    /** @description The agent that corrects it. */
                    agent?: string | null;
                    /** @description Whether the right fact says that it is not so; by default, as the wrong one did. */
                    negated?: boolean | null;
                    /** @description The right value. */
                    object: string;
                    /** @description What was wrong. */
                    reason?: string | null;
                    /** @description The right fact as a sentence; by default, one is made. */
                    text?: string | null;
                    trust?: components["schemas"]["Trust"] | null;
                };
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Fact"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    invalidate: {
        parameters: {
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
                /** @description Its id. */
                id: string;
            };
        };
        requestBody?: {
            content: {
                "application/json": {
                    /** @description The agent that withdraws it. */
                    agent?: string | null;
                    /** @description Why. */
                    reason?: string | null;
                    trust?: components["schemas"]["Trust"] | null;
                };
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Fact"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    close_fact: {
        parameters: {
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
                /** @description Its id. */
                id: string;
            };
        };
        requestBody?: {
            content: {
                "application/json": {
                    /** @description The agent that closes it. */
                    agent?: string | null;
                    /** @description `done` by default. */
                    outcome?: components["schemas"]["Outcome"];
                    trust?: components["schemas"]["Trust"] | null;
                };
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Fact"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    open: {
        parameters: {
            query?: {
                /** @description The agent that asks. It also sees what is private to it. */
                agent?: string;
                /** @description The `next_cursor` of the page before. */
                cursor?: string;
                /** @description 100 by default, up to 1,000. */
                limit?: number;
                /** @description The moment from which dates are to come; now by default. */
                now?: components["schemas"]["Time"];
                /** @description Only what is due before this time. */
                until?: components["schemas"]["Time"];
            };
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["DatedFacts"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    totals: {
        parameters: {
            query?: {
                /** @description The agent that asks. It also sees what is private to it. */
                agent?: string;
                /** @description Only those of this kind, such as "food", "coffee" or "steps". */
                kind?: string;
                /** @description Only those from this time on. */
                since?: components["schemas"]["Time"];
                /** @description Only those before this time. */
                until?: components["schemas"]["Time"];
            };
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Totals"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    conflicts: {
        parameters: {
            query?: {
                /** @description The agent that asks. It also sees what is private to it. */
                agent?: string;
                /** @description Now by default. */
                as_of?: components["schemas"]["Time"];
            };
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Conflicts"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    graph: {
        parameters: {
            query?: {
                /** @description The agent that asks. It also sees what is private to it. */
                agent?: string;
                /** @description Now by default. */
                as_of?: components["schemas"]["Time"];
                /** @description How many edges to go from it; 2 by default, up to 6. */
                depth?: number;
                /** @description The name or alias of the node to start from. With none, the whole graph. */
                from?: string;
                /** @description The most edges; 1,000 by default and at most. */
                limit?: number;
            };
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Graph"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    worked: {
        parameters: {
            query?: {
                /** @description The agent that asks. It also sees what is private to it. */
                agent?: string;
                /** @description Only on this kind of problem. */
                problem?: string;
            };
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Worked"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    consolidate: {
        parameters: {
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Consolidate"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Queued"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    release: {
        parameters: {
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
                /** @description Retentio's id for it. */
                id: string;
            };
        };
        requestBody?: {
            content: {
                "application/json": {
                    /** @description The agent that asks, which does not see other agents' private episodes. */
                    agent?: string | null;
                };
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Episode"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    forget: {
        parameters: {
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Forget"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Forgotten"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    entities: {
        parameters: {
            query?: {
                /** @description The `next_cursor` of the page before. */
                cursor?: string;
                /** @description 100 by default, up to 1,000. */
                limit?: number;
                /** @description Only those whose id holds this. */
                search?: string;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Entities"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    search: {
        parameters: {
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Search"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Searched"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    all_open: {
        parameters: {
            query?: {
                /** @description The agent that asks. It also sees what is private to it. */
                agent?: string;
                /** @description The `next_cursor` of the page before. */
                cursor?: string;
                /** @description 100 by default, up to 1,000. */
                limit?: number;
                /** @description The moment from which dates are to come; now by default. */
                now?: components["schemas"]["Time"];
                /** @description Only what is due before this time. */
                until?: components["schemas"]["Time"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["DatedFacts"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    find_facts: {
        parameters: {
            query?: {
                /** @description The agent that asks. It also sees what is private to it. */
                agent?: string;
                /** @description The `next_cursor` of the page before. */
                cursor?: string;
                /** @description 100 by default, up to 1,000. */
                limit?: number;
                /** @description Only those with this predicate. */
                predicate?: string;
                /** @description The problems, fixed ones too, that have at least half of these words. */
                problem?: string;
                /** @description Only those that are due, or else began, at this time or later. */
                since?: components["schemas"]["Time"];
                /** @description Only those that are due, or else began, before this time. */
                until?: components["schemas"]["Time"];
                /** @description Only those whose predicate, topic and value have all these words between them. */
                value?: string;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["DatedFacts"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    jobs: {
        parameters: {
            query?: {
                /** @description The `next_cursor` of the page before. */
                cursor?: string;
                /** @description Only this entity's. */
                entity?: string;
                /** @description Only those that have failed for good. */
                failed?: boolean;
                /** @description 100 by default, up to 1,000. */
                limit?: number;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Jobs"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    retry_jobs: {
        parameters: {
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["RetryJobs"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Queued"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    reembed: {
        parameters: {
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Nothing"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Queued"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    keys: {
        parameters: {
            query?: {
                /** @description The `next_cursor` of the page before. */
                cursor?: string;
                /** @description 100 by default, up to 1,000. */
                limit?: number;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Keys"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    create_key: {
        parameters: {
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["CreateKey"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CreatedKey"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    all_keys: {
        parameters: {
            query?: {
                /** @description The `next_cursor` of the page before. */
                cursor?: string;
                /** @description 100 by default, up to 1,000. */
                limit?: number;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Keys"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    revoke_key: {
        parameters: {
            path: {
                /** @description Its id, not its secret. */
                id: string;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ApiKey"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    status: {
        parameters: {
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["StatusReport"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    sweep: {
        parameters: {
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Sweep"];
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Swept"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    audit: {
        parameters: {
            query?: {
                /** @description The `next_cursor` of the page before. */
                cursor?: string;
                /** @description Only this entity's. */
                entity?: string;
                /** @description 100 by default, up to 1,000. */
                limit?: number;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Audit"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    import_file: {
        parameters: {
            query?: {
                /** @description From when a table's rows hold, where no column says; now by default. */
                as_of?: components["schemas"]["Time"];
                /** @description In a table, the column that says from when a row holds. */
                date_column?: string;
                /** @description Whether 01/02/2026 is in February or in January. */
                date_order?: "dmy" | "mdy";
                /** @description Reads and counts, and stores nothing. */
                dry_run?: boolean;
                /** @description Whose memory it is. Tables and exports name their own entities. */
                entity?: string;
                /** @description What to call the file in messages. Its format is told from its content. */
                filename?: string;
                /** @description The number of a table's header row, from 1. Blank lines of a text file do not count. */
                header_row?: number;
                /** @description In a table, the columns whose values, joined by a space, are a row's entity. */
                id_column?: string[];
                /** @description In a table, `COLUMN=PREDICATE` for a column whose name is not its predicate, or `COLUMN=` to leave it out. */
                map?: string[];
                /** @description Stores episodes even though they were erased before. */
                restore_erased?: boolean;
                /** @description The session of messages that name none. */
                session?: string;
                /** @description The sheet of a workbook; by default, the first that holds a table. */
                sheet?: string;
                /** @description The system that a table comes from; `crm` by default. */
                source?: string;
            };
        };
        requestBody: {
            content: {
                "application/octet-stream": string;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ImportReport"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    import_into_entity: {
        parameters: {
            query?: {
                /** @description From when a table's rows hold, where no column says; now by default. */
                as_of?: components["schemas"]["Time"];
                /** @description In a table, the column that says from when a row holds. */
                date_column?: string;
                /** @description Whether 01/02/2026 is in February or in January. */
                date_order?: "dmy" | "mdy";
                /** @description Reads and counts, and stores nothing. */
                dry_run?: boolean;
                /** @description What to call the file in messages. Its format is told from its content. */
                filename?: string;
                /** @description The number of a table's header row, from 1. Blank lines of a text file do not count. */
                header_row?: number;
                /** @description In a table, the columns whose values, joined by a space, are a row's entity. */
                id_column?: string[];
                /** @description In a table, `COLUMN=PREDICATE` for a column whose name is not its predicate, or `COLUMN=` to leave it out. */
                map?: string[];
                /** @description Stores episodes even though they were erased before. */
                restore_erased?: boolean;
                /** @description The session of messages that name none. */
                session?: string;
                /** @description The sheet of a workbook; by default, the first that holds a table. */
                sheet?: string;
                /** @description The system that a table comes from; `crm` by default. */
                source?: string;
            };
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        requestBody: {
            content: {
                "application/octet-stream": string;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ImportReport"];
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    export_all: {
        parameters: {
            query?: {
                /** @description Only this entity. */
                entity?: string;
                /** @description How to write it. */
                format?: components["schemas"]["ExportFormat"];
                /** @description Only this person within the entity: their turns, and the facts that name them. */
                person?: string;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/x-ndjson": string;
                    "text/markdown": string;
                    "text/csv": string;
                    "application/graphml+xml": string;
                };
            };
            default: components["responses"]["Problem"];
        };
    };
    export_entity: {
        parameters: {
            query?: {
                /** @description How to write it. */
                format?: components["schemas"]["ExportFormat"];
                /** @description Only this person within the entity: their turns, and the facts that name them. */
                person?: string;
            };
            path: {
                /** @description The id of a user, customer or project: any text, percent-encoded. */
                entity: string;
            };
        };
        responses: {
            /** @description Done. */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/x-ndjson": string;
                    "text/markdown": string;
                    "text/csv": string;
                    "application/graphml+xml": string;
                };
            };
            default: components["responses"]["Problem"];
        };
    };
}
