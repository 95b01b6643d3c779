use std::fs;
use std::io::Write;

use flinders_assets::OutputFile;

#[test]
fn until_it_is_committed_there_is_only_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.gif");
    fs::write(&path, "old").unwrap();
    let mut file = OutputFile::create(&path).unwrap();
    file.write_all(&[7; 200_000]).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert!(cfg!(windows) || fs::read_dir(folder.path()).unwrap().count() == 1);
    file.commit().unwrap();
    assert_eq!((fs::read(&path).unwrap(), fs::read_dir(folder.path()).unwrap().count()), (vec![7; 200_000], 1));
}

#[test]
fn an_output_may_not_be_an_input() {
    let folder = tempfile::tempdir().unwrap();
    let [input, twin, other] = ["in.glb", "twin.glb", "out.glb"].map(|name| folder.path().join(name));
    fs::write(&input, "model").unwrap();
    fs::write(&other, "model").unwrap();
    fs::hard_link(&input, &twin).unwrap();
    assert!(OutputFile::check_not_input(folder.path().join("./in.glb"), [&input]).is_err());
    assert!(OutputFile::check_not_input(twin, [&input]).is_err());
    assert!(OutputFile::check_not_input(other, [&input]).is_ok());
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let (link, real) = (folder.path().join("link"), folder.path().join("real"));
    symlink("real", &link).unwrap();
    OutputFile::with_bytes(&link, b"first").unwrap().commit().unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    OutputFile::with_bytes(&link, b"second").unwrap().commit().unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read(&real).unwrap(), b"second");
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
