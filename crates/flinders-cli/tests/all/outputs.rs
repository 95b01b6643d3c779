//! No output costs the user a file, or leaves one behind.

use std::fs;
use std::path::Path;
use std::process::Command;

fn flinders(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_flinders"));
    command.args(line.split(' ')).current_dir(folder);
    command
}

#[test]
fn a_sheets_json_replaces_only_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let sheet = |name: &str| {
        flinders(folder.path(), &format!("effect sparks --seconds 0.1 --size 16x16 -o {name}.png")).output().unwrap()
    };
    assert!(sheet("own").status.success() && sheet("own").status.success());
    let own = fs::read(folder.path().join("own.json")).unwrap();
    let aseprites = br#"{"frames":[],"meta":{"app":"https://www.aseprite.org/","image":"mine.png"}}"#;
    for mine in [&b"{\"score\": 3}"[..], b"notes", b"", aseprites, &own] {
        fs::write(folder.path().join("mine.json"), mine).unwrap();
        let refusal = sheet("mine");
        assert_eq!(refusal.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&refusal.stderr).contains("mine.json: the sheet's JSON would replace"));
        assert_eq!(fs::read(folder.path().join("mine.json")).unwrap(), mine);
        assert!(!folder.path().join("mine.png").exists());
    }
}

#[cfg(unix)]
#[test]
fn a_job_that_is_ended_leaves_nothing() {
    use std::io::Read;

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.jsonl"), "old").unwrap();
    let mut job = flinders(folder.path(), "effect flame --seconds 86400 --trace a.jsonl -o a.fworld");
    let mut job = job.stderr(std::process::Stdio::piped()).spawn().unwrap();
    // It reports its progress once it is under way.
    let mut progress = [0; 10];
    job.stderr.as_mut().unwrap().read_exact(&mut progress).unwrap();
    job.kill().unwrap();
    job.wait().unwrap();
    assert_eq!(&progress, b"simulating");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_eq!(fs::read(folder.path().join("a.jsonl")).unwrap(), b"old");
}
