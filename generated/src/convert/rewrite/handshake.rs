//! The one pair whose members move: the answers to `initialize` and to `server/discover`.

use super::objects::{Pair, UNDECLARED};
use super::{Rewrite, Step};
use crate::convert::ChangeKind;
use crate::json::Cursor;
use crate::message::meta_keys::SERVER_INFO as SERVER_INFO_IN_META;
use crate::message::{Era, ProtocolVersion};
use crate::shape::{MISSING, Object, Path, Shape};

const META: &str = "_meta";
const SERVER_INFO: &str = "serverInfo";
const VERSION: &str = "protocolVersion";
const VERSIONS: &str = "supportedVersions";
const MOVED: &[&str] = &[META, SERVER_INFO, VERSION, VERSIONS];

fn shape_of(object: &Object, key: &str) -> &'static Shape {
    object
        .member(key)
        .map_or(&Shape::Any, |member| member.shape)
}

fn meta_of(object: &Object) -> &'static Object {
    shape_of(object, META).as_object().unwrap_or(&UNDECLARED)
}

fn meta_in<'j>(result: Cursor<'j>) -> Cursor<'j> {
    let meta = result.get(META).filter(|meta| meta.peek() == b'{');
    meta.unwrap_or(result.over("{}"))
}

impl Rewrite<'_> {
    pub(super) fn discovery(
        &mut self,
        json: &mut Cursor<'_>,
        pair: Pair<'_>,
        path: &Path<'_>,
    ) -> Step {
        let (info_path, meta_path) = (&Path::Name(path, SERVER_INFO), &Path::Name(path, META));
        let Some(version) = json.get(VERSION).filter(|version| version.peek() == b'"') else {
            return self.cannot_say(&Path::Name(path, VERSION), MISSING);
        };
        let Some(mut info) = json.get(SERVER_INFO) else {
            return self.cannot_say(info_path, MISSING);
        };
        self.drop_if_present(*json, VERSIONS, path)?;
        self.push_member(VERSIONS, &["[", version.json(), "]"].concat());

        let (mut meta, from, to) = (meta_in(*json), &UNDECLARED, meta_of(pair.to));
        self.drop_if_present(meta, SERVER_INFO_IN_META, meta_path)?;
        self.push_name(META);
        self.out.push('{');
        self.push_name(SERVER_INFO_IN_META);
        let shapes = (
            shape_of(pair.from, SERVER_INFO),
            shape_of(to, SERVER_INFO_IN_META),
        );
        self.value(&mut info, shapes.0, shapes.1, info_path)?;
        self.out.push(',');
        self.members(
            &mut meta,
            Pair { from, to },
            &[SERVER_INFO_IN_META],
            meta_path,
        )?;
        self.out.push(',');
        self.members(json, pair, MOVED, path)
    }

    pub(super) fn initialization(
        &mut self,
        json: &mut Cursor<'_>,
        pair: Pair<'_>,
        path: &Path<'_>,
    ) -> Step {
        self.answer_version(*json, path)?;

        let (mut meta, from, to) = (meta_in(*json), meta_of(pair.from), &UNDECLARED);
        let meta_path = &Path::Name(path, META);
        let info_path = &Path::Name(meta_path, SERVER_INFO_IN_META);
        let Some(mut info) = meta.get(SERVER_INFO_IN_META) else {
            return self.cannot_say(
                info_path,
                "`initialize` needs the server's name and version",
            );
        };
        self.push_name(SERVER_INFO);
        let shapes = (
            shape_of(from, SERVER_INFO_IN_META),
            shape_of(pair.to, SERVER_INFO),
        );
        self.value(&mut info, shapes.0, shapes.1, info_path)?;
        self.out.push(',');
        if meta.members().nth(1).is_some() {
            self.push_name(META);
            self.out.push('{');
            self.members(
                &mut meta,
                Pair { from, to },
                &[SERVER_INFO_IN_META],
                meta_path,
            )?;
            self.out.push(',');
        }
        self.drop_if_present(*json, SERVER_INFO, path)?;
        self.drop_if_present(*json, VERSION, path)?;
        self.members(json, pair, MOVED, path)
    }

    /// The version for `initialize` to answer with: a sole legacy one, or else the target's own.
    fn answer_version(&mut self, discovery: Cursor<'_>, path: &Path<'_>) -> Step {
        let is_legacy = |version: &Cursor<'_>| {
            let version = version.string().map(|text| ProtocolVersion::from(&*text));
            version.is_some_and(|version| version.era() != Some(Era::Modern))
        };
        let mut versions = discovery
            .get(VERSIONS)
            .into_iter()
            .flat_map(Cursor::elements);
        if let (Some(only), None) = (versions.next().filter(is_legacy), versions.next()) {
            self.push_member(VERSION, only.json());
            return Ok(());
        }
        self.push_member(VERSION, &format!("\"{}\"", self.plan.target.version));
        self.note(ChangeKind::Routine, &Path::Name(path, VERSIONS))
    }
}
