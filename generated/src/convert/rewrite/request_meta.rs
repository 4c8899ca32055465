//! The protocol's own keys in a request's `_meta`.

use std::borrow::Cow;

use super::objects::{Tally, UNDECLARED};
use super::{Plan, Rewrite, SessionMeta, Step, Trust};
use crate::convert::tables::Tables;
use crate::json::{Cursor, ObjectText};
use crate::message::Era;
use crate::message::meta_keys::PROTOCOL_VERSION;
use crate::shape::{Object, Path};

impl Rewrite<'_> {
    /// A modern request that named the source's version in the `_meta` at `begin` is now the target's.
    pub(super) fn name_target_version(&mut self, begin: usize) {
        let versions = [&self.plan.source.version, &self.plan.target.version];
        if versions.iter().any(|it| it.era() != Some(Era::Modern)) {
            return;
        }
        let [source, target] = versions.map(|version| format!("\"{version}\""));
        let mut meta = ObjectText::at(std::mem::take(&mut self.out), begin);
        if source != target && meta.get(PROTOCOL_VERSION) == Some(&source) {
            meta.set(PROTOCOL_VERSION, &target);
        }
        self.out = meta.into_text();
    }

    pub(super) fn fill_from_session(
        &mut self,
        object: &Cursor<'_>,
        to: &Object,
        tally: &mut Tally<'_>,
        path: &Path<'_>,
    ) -> Step {
        let Some(session) = self.plan.session else {
            return Ok(());
        };
        let meta = match self.session_meta(session, to) {
            Ok(meta) => meta,
            Err(reason) => return self.cannot_say(path, &reason),
        };
        let mut json = object.over(&meta);
        json.enter()?;
        while let Some(key) = json.next_key()? {
            let value = json.skip()?;
            if let Some((bit, member)) = to.find(&key).filter(|(bit, _)| tally.written & bit == 0) {
                tally.written |= bit;
                self.push_member(member.key, value);
            }
        }
        Ok(())
    }

    /// A revision after the session's own may have other names for what is in it.
    fn session_meta(
        &self,
        session: &dyn SessionMeta,
        to: &Object,
    ) -> Result<Cow<'static, str>, String> {
        let json = session.json().map_err(|violation| violation.to_string())?;
        let (version, shape) = session.origin();
        if self.plan.target.version <= *version {
            return Ok(json);
        }
        let source = Tables::of(version).map_err(|error| error.to_string())?;
        let plan = Plan {
            source,
            session: None,
            ..*self.plan
        };
        let (mut rewrite, from) = (
            Rewrite::new(&plan, &json, Trust::Written),
            shape.as_object(),
        );
        match rewrite.object(
            &mut Cursor::new(&json),
            from.unwrap_or(&UNDECLARED),
            to,
            &Path::Root,
        ) {
            Ok(()) => Ok(rewrite.out.into()),
            Err(_) => Err("the session's own `_meta` has no form in it".to_owned()),
        }
    }
}
