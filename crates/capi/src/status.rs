//! What each call returns, and the words that go with it.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use panaural_acoustics::live::LiveError;
use panaural_job::Error;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PanauralStatus {
    Ok = 0,
    /// A pointer that is needed is null.
    Null = 1,
    /// The room is closed or the source removed, or there never was one.
    Stale = 2,
    /// A number is out of range, or a block has the wrong size.
    Argument = 3,
    /// There is no place for another room or source.
    Full = 4,
    /// Another thread is in an audio call on this room.
    Busy = 5,
    /// `panaural_last_error` says why.
    Failed = 6,
    /// A fault in panaural. Close the room.
    Panicked = 7,
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

impl From<LiveError> for PanauralStatus {
    fn from(error: LiveError) -> Self {
        match error {
            LiveError::NoSource => Self::Stale,
            LiveError::Full => Self::Full,
            LiveError::Number => Self::Argument,
        }
    }
}

impl From<Error> for PanauralStatus {
    fn from(error: Error) -> Self {
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
        let words = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
        LAST_ERROR.set(CString::new(words.replace('\0', "")).unwrap_or_default());
        Self::Failed
    }
}

pub fn guarded(call: impl FnOnce() -> Result<(), PanauralStatus>) -> PanauralStatus {
    catch_unwind(AssertUnwindSafe(call))
        .map_or(PanauralStatus::Panicked, |outcome| outcome.err().unwrap_or(PanauralStatus::Ok))
}

/// Why this thread's latest `PANAURAL_STATUS_FAILED` came, in UTF-8. It holds until the next one.
#[unsafe(no_mangle)]
pub extern "C" fn panaural_last_error() -> *const c_char {
    LAST_ERROR.with_borrow(|words| words.as_ptr())
}
