//! One spelling for each number. A column is read with a decimal point or a decimal comma only if all its cells allow
//! that. One that allows both, as 1,500 alone would, goes by the other columns, or else stays as it was written.

/// What the cells of a column have shown so far.
#[derive(Debug, Clone)]
pub(super) struct Marks {
    /// The decimal marks under which each is a number.
    possible: Vec<char>,
    /// The first that means one number under one mark, and another under the other.
    open: Option<String>,
}

impl Default for Marks {
    fn default() -> Self {
        Self { possible: vec!['.', ','], open: None }
    }
}

impl Marks {
    pub fn note(&mut self, cell: &str) {
        self.possible.retain(|&mark| plain(cell, mark).is_some());
        if self.open.is_none() && self.possible.len() > 1 && self.read(cell).is_none() {
            self.open = Some(cell.to_owned());
        }
    }

    /// Gives the columns that allow both marks the one that all the others have.
    pub fn settle(mut columns: Vec<&mut Self>) {
        let mut shown: Vec<Vec<char>> =
            columns.iter().map(|it| it.possible.clone()).filter(|it| it.len() == 1).collect();
        shown.dedup();
        if let [mark] = &shown[..] {
            columns.iter_mut().filter(|it| it.possible.len() > 1).for_each(|it| it.possible.clone_from(mark));
        }
    }

    /// A cell that stays as it was written.
    pub fn doubt(&self) -> Option<&str> {
        self.open.as_deref().filter(|_| self.possible.len() > 1)
    }

    pub fn read(&self, cell: &str) -> Option<String> {
        let mut readings = self.possible.iter().filter_map(|&mark| plain(cell, mark));
        let first = readings.next()?;
        readings.all(|other| other == first).then_some(first)
    }
}

/// With no grouping, a decimal point, and no fraction of zeros. A leading zero makes it a code, and no number.
fn plain(cell: &str, mark: char) -> Option<String> {
    let (sign, unsigned) = cell.strip_prefix('-').map_or(("", cell), |rest| ("-", rest));
    let (whole, fraction) = unsigned.split_once(mark).unwrap_or((unsigned, "0"));
    // Plain spaces group a telephone number too, and that has no fraction.
    let is_grouping = |c: char| ".,'’".contains(c) || (c == ' ' && unsigned.contains(mark));
    let groups: Vec<&str> = whole.split(is_grouping).collect();
    let is_digits = |part: &&str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_grouped = groups.len() == 1 || (groups[0].len() <= 3 && groups[1..].iter().all(|group| group.len() == 3));
    let is_code = whole.len() > 1 && whole.starts_with('0');
    let fraction_shown = if fraction.bytes().all(|byte| byte == b'0') { String::new() } else { format!(".{fraction}") };
    (groups.iter().chain([&fraction]).all(is_digits) && is_grouped && !is_code)
        .then(|| format!("{sign}{}{fraction_shown}", groups.concat()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read<const N: usize>(column: [&str; N]) -> [String; N] {
        let mut marks = Marks::default();
        column.iter().for_each(|cell| marks.note(cell));
        column.map(|cell| marks.read(cell).unwrap_or(cell.to_owned()))
    }

    #[test]
    fn a_column_settles_its_cells_or_leaves_them_alone() {
        assert_eq!(read(["1,500", "-2.5", "12.0"]), ["1500", "-2.5", "12"]);
        assert_eq!(read(["1.500", "1 234,5"]), ["1500", "1234.5"]);
        for column in [["1,500", "7"], ["01234", "2.0"], ["612 345 678", "1.0"], ["1.2.3", "2.0"]] {
            assert_eq!(read(column), column);
        }
    }
}
