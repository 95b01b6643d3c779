use flinders_oracle::{Symbol, SymbolFile};

use crate::{Outcome, assert_refused, open};

pub(crate) const LINKER_MAP: &str = "
Memory Configuration

Linker script and memory map

LOAD main.o
                0x80018ff0                        _gp = (ALIGN (0x10) + 0x7ff0)
                [!provide]                        PROVIDE (end = .)

.main           0x0000000080010000      0x100
 *(.text*)
 .text          0x0000000080010000       0x40 main.o
                0x0000000080010000                scale
                0x0000000080010040                . = ALIGN (0x10)
 .text.a_name_so_long_that_it_wraps
                0x80010040       0x20 main.o
                0x80010040                Actor::move(int, int)
 *fill*         0x80010060        0x4 

.cave
                0x80020000       0x10 load address 0x00001000
                0x80020000                enemies
";

pub(crate) const GHIDRA_TABLE: &str = r#""Name","Location","Type","Namespace","Source"
"scale","80010000","Function","Global","User Defined"
"param_1","a0:4","Parameter","scale","Default"
"local_8","Stack[-0x8]","Local Var","scale","Default"
"enemies","cave::80020000","Data Label","Global","User Defined"
"#;

fn parsed(text: &str) -> Vec<String> {
    let describe = |Symbol { name, address, size, overlay, .. }| {
        format!("{name} {address:x} {size} {}", overlay.unwrap_or_default())
    };
    Symbol::parse(text).unwrap().into_iter().map(describe).collect()
}

#[test]
fn each_kind_of_symbol_file_is_read() {
    let splat = "/* two\nlines */\nscale = 0x80010000; // type:func size:0x10 see /* this\n\n// x = 1;\nenemies=0x80020000; //segment:cave";
    assert_eq!(parsed(splat), ["scale 80010000 16 ", "enemies 80020000 0 cave"]);
    assert_eq!(
        parsed(LINKER_MAP),
        ["_gp 80018ff0 0 ", "scale 80010000 0 main", "Actor::move 80010040 0 main", "enemies 80020000 0 cave"]
    );
    assert_eq!(parsed(GHIDRA_TABLE), ["scale 80010000 0 ", "enemies 80020000 0 cave"]);
    assert_eq!(parsed("Name;Location;Function Size\nscale;ram:80010000;16"), ["scale 80010000 16 "]);
    assert_eq!(
        parsed("<PROGRAM><SYMBOL ADDRESS=\"80010000\" NAME=\"scale\" NAMESPACE=\"\" /></PROGRAM>"),
        ["scale 80010000 0 "]
    );
    assert_eq!(
        parsed("scale 80010000 f\nffffffff80010010 00000008 T heal\n U puts"),
        ["scale 80010000 0 ", "heal 80010010 8 "]
    );
}

#[test]
fn the_lists_of_nm_and_of_psyq_are_read() {
    let posix =
        "main.o:\nscale T 80010000 1c\nfacade t 80010020 \nputs U         \nsize A 40 \nadd W ffffffff80010030 8";
    assert_eq!(parsed(posix), ["scale 80010000 28 ", "facade 80010020 0 ", "size 40 0 ", "add 80010030 8 "]);
    let map = "  Start     Stop   Length      Obj Group            Section name\n \
        80010000 80012D5B 00002D5C 80010000 text             .rdata\n\n\
        Program entry point : 80010000\n\n  Address  Names alphabetically\n\n 80010010 heal\n";
    assert_eq!(
        (parsed(map), SymbolFile::parse(map.as_bytes()).unwrap().warnings),
        (vec!["heal 80010010 0 ".into()], vec![])
    );
}

#[test]
fn ghidra_s_escapes_and_entities_are_undone() {
    assert_eq!(parsed("\"Name\",\"Location\"\n\"pair<a\\,b>\",\"80010000\""), ["pair<a,b> 80010000 0 "]);
    let xml = "<?xml version='1.0'?>\n<!DOCTYPE PROGRAM>\n<PROGRAM><!-- <SYMBOL ADDRESS='0' NAME='old'/> -->\n\
        <FUNCTION\n ENTRY_POINT='cave::80020000' NAME='operator&#60;&amp;'/></PROGRAM>";
    assert_eq!(parsed(xml), ["operator<& 80020000 0 cave"]);
    assert_refused(Symbol::parse(&xml[..xml.len() - 4]), "not a whole program");
}

#[test]
fn odd_names_are_names_and_an_odd_line_is_only_a_warning() -> Outcome {
    let names = "989snd_init = 0x10;\nFoo__operator!EQ = 0x20; // size:big\noperator== = 0x30;\nPROVIDE(end = 0x40);";
    assert_eq!(parsed(names), ["989snd_init 10 0 ", "Foo__operator!EQ 20 0 ", "operator== 30 0 ", "end 40 0 "]);
    for (text, warning) in [
        ("a = 0x80010000; // size:32\nb = 0xZZ;", "line 2: `b = 0xZZ;`"),
        ("# notes\n@data 0x80010030 0x80010800\n0x80010000 a func size=0x20 # (sure)", "line 2: `@data"),
        ("Name,Location,Size\nb,8.00E+07,4\na,80010000,32", "line 2: `b,8.00E+07,4`"),
    ] {
        let file = SymbolFile::parse(text.as_bytes())?;
        assert_eq!(file.symbols, [Symbol::new("a", 0x8001_0000, 32)]);
        assert!(matches!(&file.warnings[..], [only] if only.contains(warning)), "{file:?}");
    }
    for empty in ["", "// nothing yet\n", "Name,Location\n", "<PROGRAM/>"] {
        assert_eq!(SymbolFile::parse(empty.as_bytes())?, SymbolFile::default());
    }
    assert_refused(Symbol::parse("Dear reader,\nthis is a letter."), "it holds no symbols: line 1");
    Ok(())
}

#[test]
fn asking_for_a_symbol_whose_line_was_skipped_shows_the_line() -> Outcome {
    let (mut machine, folder) = (open("game.exe"), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("names.txt"), "scale = 0x80010000;\nheal = 0x8001001O;").unwrap();
    machine.load_symbols(folder.path().join("names.txt"))?;
    assert_eq!(machine.symbol_warnings().len(), 1);
    assert_refused(machine.address("heal"), "names.txt: line 2");
    Ok(())
}

#[test]
fn bytes_that_are_not_unicode_matter_only_in_a_name() -> Outcome {
    let expected = [Symbol::new("a", 0x10, 0)];
    let wide: Vec<_> = "\u{feff}a = 0x10;\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(SymbolFile::parse(&wide)?.symbols, expected);
    assert_eq!(SymbolFile::parse(b"a = 0x10; // caf\xe9")?.symbols, expected);
    assert_refused(SymbolFile::parse(b"caf\xe9 = 0x10;"), "save the file as UTF-8");
    assert_refused(SymbolFile::parse(&wide[2..]), "save the file as UTF-8");
    Ok(())
}

/// A SYM file with a record of every kind.
pub(crate) fn sym() -> Vec<u8> {
    let text = |text: &str| [&[text.len() as u8], text.as_bytes()].concat();
    let function = |frame: usize, name| [vec![0; frame], text("MAIN.C"), text(name)].concat();
    let records: [(u32, u8, Vec<u8>); 19] = [
        (0x8002_0000, 0x98, vec![0, 1, 0, 0, 4, 0, 0, 0]),
        (0x8001_0000, 0x88, [vec![1, 0, 0, 0], text("MAIN.C")].concat()),
        (0x8001_0004, 0x80, vec![]),
        (0x8001_0008, 0x82, vec![2]),
        (0x8001_000c, 0x84, vec![0, 1]),
        (0x8001_000c, 0x86, vec![9, 0, 0, 0]),
        (0x8001_0010, 0x8a, vec![]),
        (0x8001_0000, 0x8c, function(20, "scale")),
        (4, 0x94, [vec![9, 0, 4, 0, 4, 0, 0, 0], text("factor")].concat()),
        (0x8001_0000, 0x90, vec![1, 0, 0, 0]),
        (0x8001_0010, 0x92, vec![2, 0, 0, 0]),
        (0x8001_0010, 0x8e, vec![3, 0, 0, 0]),
        (0x8001_0100, 0x96, [vec![3, 0, 0x34, 0, 24, 0, 0, 0, 1, 0, 6, 0, 0, 0], text(""), text("table")].concat()),
        (0x8001_0000, 0x02, text("scale")),
        (0x8001_8000, 0x01, text("__SN_GP_BASE")),
        (0x8001_0200, 0x06, text("loop")),
        (4, 0x9a, vec![]),
        (0x8002_0000, 0x9c, function(28, "enemies")),
        (0x8002_0008, 0x8e, vec![3, 0, 0, 0]),
    ];
    let records =
        records.into_iter().flat_map(|(value, kind, rest)| [&value.to_le_bytes()[..], &[kind], &rest].concat());
    b"MND\x01\0\0\0\0".iter().copied().chain(records).collect()
}

#[test]
fn a_psyq_sym_gives_names_sizes_and_overlays() -> Outcome {
    let sym = sym();
    let symbols = SymbolFile::parse(&sym)?.symbols;
    assert_eq!(
        symbols.iter().map(|it| (it.name.as_str(), it.address, it.size, it.overlay.as_deref())).collect::<Vec<_>>(),
        [
            ("scale", 0x8001_0000, 16, None),
            ("__SN_GP_BASE", 0x8001_8000, 0, None),
            ("loop", 0x8001_0200, 0, None),
            ("table", 0x8001_0100, 24, None),
            ("enemies", 0x8002_0000, 8, Some("4")),
        ]
    );
    assert_refused(SymbolFile::parse(&sym[..sym.len() - 1]), "cut short");
    Ok(())
}
