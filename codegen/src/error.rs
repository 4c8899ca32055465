use std::fmt;

/// Something in an input file that the generator cannot honour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    place: Place,
    reason: String,
}

/// A file and a JSON Pointer into it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    file: String,
    pointer: String,
}

impl Place {
    /// A file under `schema/`.
    pub fn root(file: &str) -> Self {
        Self::outside(&format!("schema/{file}"))
    }

    pub fn outside(path: &str) -> Self {
        Self {
            file: path.to_owned(),
            pointer: String::new(),
        }
    }

    pub fn join(&self, key: impl fmt::Display) -> Self {
        let key = key.to_string().replace('~', "~0").replace('/', "~1");
        self.below(&format!("/{key}"))
    }

    pub fn below(&self, pointer: &str) -> Self {
        Self {
            file: self.file.clone(),
            pointer: self.pointer.clone() + pointer,
        }
    }

    pub fn is_in_file_of(&self, other: &Self) -> bool {
        self.file == other.file
    }

    pub fn error(&self, reason: impl Into<String>) -> Error {
        Error {
            place: self.clone(),
            reason: reason.into(),
        }
    }

    pub fn fail<T>(&self, reason: impl Into<String>) -> Result<T, Error> {
        Err(self.error(reason))
    }
}

impl Error {
    /// The same fault, where the table `from` stands for the file `to`.
    pub(crate) fn redirected(mut self, from: &str, to: &str) -> Self {
        let (from, to) = (Place::root(from).file, Place::root(to).file);
        self.reason = self.reason.replace(&from, &to);
        if self.place.file == from {
            self.place.file = to;
        }
        self
    }

    /// Shortens a pointer into `file` until `exists` holds. Later stages see merged and flattened
    /// schemas, so the end of their pointers may be in no file.
    pub(crate) fn within(mut self, file: &Place, exists: impl Fn(&str) -> bool) -> Self {
        while self.place.file == file.file
            && !exists(&self.place.pointer)
            && let Some(end) = self.place.pointer.rfind('/')
        {
            self.place.pointer.truncate(end);
        }
        self
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}#{}", self.file, self.pointer)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.place, self.reason)
    }
}

impl std::error::Error for Error {}
