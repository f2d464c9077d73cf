//! Runs the binary on a scratch store, with default settings.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub struct Shell {
    folder: TempDir,
}

pub struct Ran {
    pub status: i32,
    pub output: String,
    pub errors: String,
}

impl Shell {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The command, in the scratch folder, on the store `memory.db` there.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_retentio"));
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("RETENTIO_")) {
            command.env_remove(name);
        }
        command.args(arguments).current_dir(&self.folder);
        command.env("XDG_CONFIG_HOME", self.folder.path()).env("RETENTIO_STORE", self.path("memory.db"));
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.pipe(arguments, "")
    }

    pub fn pipe(&self, arguments: &[&str], input: &str) -> Ran {
        Self::feed(self.command(arguments), input)
    }

    pub fn feed(mut command: Command, input: &str) -> Ran {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A command that is refused ends without reading.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let ended = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { status: ended.status.code().unwrap(), output: text(ended.stdout), errors: text(ended.stderr) }
    }

    /// Runs git in a folder of the scratch one, which is made if need be.
    pub fn git(&self, folder: &str, arguments: &str) {
        std::fs::create_dir_all(self.path(folder)).unwrap();
        let mut git = Command::new("git");
        git.current_dir(self.path(folder)).env("GIT_CONFIG_GLOBAL", self.path("none")).env("GIT_CONFIG_NOSYSTEM", "1");
        let ran = git
            .args(["-c", "user.name=a", "-c", "user.email=a@example.com"])
            .args(arguments.split(' '))
            .output()
            .unwrap();
        assert!(ran.status.success(), "{arguments}: {}", String::from_utf8_lossy(&ran.stderr));
    }

    /// The output of a command that must succeed.
    pub fn output(&self, arguments: &[&str]) -> String {
        let ran = self.run(arguments);
        assert_eq!(ran.status, 0, "{arguments:?}: {}", ran.errors);
        ran.output
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.output(&[arguments, &["--json"]].concat())).unwrap()
    }
}
