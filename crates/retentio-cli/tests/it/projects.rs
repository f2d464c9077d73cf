//! Which folders `--entity auto` takes for one project.

use crate::shell::Shell;

fn entity(shell: &Shell, folder: &str) -> String {
    let reply = shell.json(&["mcp", "--entity", "auto", "--project", folder, "--print-profile"]);
    reply["entity"].as_str().unwrap().to_owned()
}

#[test]
fn a_project_keeps_its_name_through_a_move_a_clone_a_worktree_and_a_first_remote() {
    let shell = Shell::new();
    shell.git("shop", "init");
    shell.git("shop", "commit --allow-empty -m first");
    let name = entity(&shell, "shop");
    shell.output(&["remember", "The deploy script is ship.sh.", "-e", &name]);
    std::fs::rename(shell.path("shop"), shell.path("moved")).unwrap();
    shell.git(".", "clone moved clone");
    shell.git("moved", "worktree add ../tree");
    let all_agree = |folders: &[&str]| folders.iter().for_each(|it| assert_eq!(entity(&shell, it), name, "{it}"));
    all_agree(&["moved", "clone", "tree"]);

    shell.git("moved", "remote add origin git@git.example:acme/shop.git");
    shell.git(".", "clone moved far");
    shell.git("far", "remote set-url origin https://git.example/acme/shop");
    all_agree(&["moved", "clone", "tree", "far"]);

    shell.git("far", "remote set-url origin https://git.example/other/fork");
    assert_eq!(entity(&shell, "far"), "git.example/other/fork");
    shell.git("far", &format!("config retentio.entity {name}"));
    all_agree(&["far"]);
}
