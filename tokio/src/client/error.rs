use std::process::ExitStatus;
use std::{fmt, io};

use mcp_wire::bridge::CallError;

/// Why a [`Client`](super::Client) has no server. Its message has the whole cause.
#[derive(Debug)]
#[non_exhaustive]
pub enum ConnectError {
    /// The program cannot be started. Or a revision, the URL, the token, the proxy, a certificate or the
    /// HTTP client is unusable.
    Setup(io::Error),
    /// The server was not reached, refused, ended or was silent.
    #[non_exhaustive]
    Opening {
        /// How the opening ended. An HTTP status, such as 401, is in here.
        error: CallError,
        /// The exit status of a child process that ended by itself.
        exit_status: Option<ExitStatus>,
        /// The last lines that a child process wrote to its standard error.
        stderr: String,
    },
}

impl ConnectError {
    pub(super) fn unusable(cause: String) -> Self {
        Self::Setup(io::Error::new(io::ErrorKind::InvalidInput, cause))
    }

    pub(super) fn opening(error: CallError) -> Self {
        Self::Opening {
            error,
            exit_status: None,
            stderr: String::new(),
        }
    }
}

impl fmt::Display for ConnectError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (error, exit_status, stderr) = match self {
            Self::Setup(error) => return error.fmt(formatter),
            Self::Opening {
                error,
                exit_status,
                stderr,
            } => (error, exit_status, stderr),
        };
        match exit_status {
            Some(status) => write!(formatter, "The server ended before it was ready ({status})")?,
            None => write!(formatter, "Cannot connect to the server: {error}")?,
        }
        match stderr.is_empty() {
            true => Ok(()),
            false => write!(formatter, ". Its standard error ends with:\n{stderr}"),
        }
    }
}

impl std::error::Error for ConnectError {}
