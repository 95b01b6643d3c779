//! `SYSTEM.CNF`, which says what a disc boots and how the kernel is set up for it.

#[derive(Clone)]
pub(crate) struct Configuration {
    pub(super) boot: String,
    pub(crate) argument: String,
    pub(crate) threads: u32,
    pub(crate) events: u32,
    pub(crate) stack: u32,
}

impl Default for Configuration {
    fn default() -> Self {
        Self { boot: "PSX.EXE".into(), argument: String::new(), threads: 4, events: 16, stack: 0x801f_ff00 }
    }
}

impl Configuration {
    /// As on a console, a line that makes no sense is passed over.
    pub(super) fn parse(text: &str) -> Self {
        let mut this = Self::default();
        for (key, value) in text.split(['\r', '\n', '\0']).filter_map(|line| line.split_once('=')) {
            let (first, rest) = value.trim().split_once(char::is_whitespace).unwrap_or((value.trim(), ""));
            let number = u32::from_str_radix(first.trim_start_matches("0x"), 16).ok().filter(|&number| number > 0);
            match (key.trim().to_ascii_uppercase().as_str(), number) {
                // The second is the PS2's.
                ("BOOT" | "BOOT2", _) => (this.boot, this.argument) = (first.into(), rest.trim().into()),
                ("TCB", Some(number)) => this.threads = number,
                ("EVENT", Some(number)) => this.events = number,
                ("STACK", Some(number)) => this.stack = number,
                _ => {}
            }
        }
        this
    }
}
