//! Numbers for names, such as those of sessions and speakers.

use foldhash::HashMap;

/// Numbers names from 0, in the order in which they come.
#[derive(Debug, Default)]
pub struct Numbering {
    numbers: HashMap<Box<str>, u32>,
}

impl Numbering {
    pub fn get(&self, name: &str) -> Option<u32> {
        self.numbers.get(name).copied()
    }

    pub fn number(&mut self, name: &str) -> u32 {
        self.get(name).unwrap_or_else(|| {
            let number = self.numbers.len() as u32;
            self.numbers.insert(name.into(), number);
            number
        })
    }

    pub fn in_order(&self) -> Vec<&str> {
        let mut names = vec![""; self.numbers.len()];
        self.numbers.iter().for_each(|(name, &number)| names[number as usize] = name);
        names
    }
}
