//! Lists every definition of every revision for the tests, naming each type by the documented rule
//! and not by asking the generator. A missing type or conversion then fails to compile.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use heck::ToUpperCamelCase;

/// Definitions that are one type in all revisions, so there is nothing to convert.
const SHARED: &str = "Error JSONRPCError JSONRPCErrorResponse JSONValue";

/// A definition with none of these is only a name for a string, a list or a map.
const OWN_TYPE: [&str; 5] = ["$ref", "allOf", "anyOf", "enum", "properties"];

fn rust_type(revision: &str, definition: &str) -> String {
    let name = match definition {
        "Error" => "RpcError".to_owned(),
        "Result" => "GenericResult".to_owned(),
        other => other.to_upper_camel_case(),
    };
    format!("mcp_wire::v{}::{name}", revision.replace('-', "_"))
}

/// Every extension, so one whose feature this package lacks fails to compile.
fn extensions(inputs: &mcp_wire_codegen::Files) -> Result<String, Box<dyn Error>> {
    let mut list = String::new();
    for (extension, joined) in mcp_wire_codegen::joined_schemas(inputs)? {
        let (mut types, mut requests) = (String::new(), String::new());
        for name in &joined.own {
            let ty = format!("mcp_wire::ext::{extension}::{}", name.to_upper_camel_case());
            writeln!(types, "({name:?}, decode::<{ty}> as Decoding),")?;
            if name.ends_with("Request") {
                writeln!(requests, "request::<{ty}>(),")?;
            }
        }
        let schema = joined.schema.to_string();
        writeln!(
            list,
            "revision!({extension:?}, v2026_07_28, {schema:?}, [{types}], [{requests}]),"
        )?;
    }
    Ok(format!("vec![{list}]"))
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=../schema");
    let mut inputs = mcp_wire_codegen::Files::new();
    for entry in walkdir::WalkDir::new("../schema") {
        let path = entry?.into_path();
        if path
            .extension()
            .is_some_and(|extension| extension == "json" || extension == "toml")
        {
            let name = path
                .strip_prefix("../schema")?
                .to_string_lossy()
                .replace('\\', "/");
            inputs.insert(name, fs::read_to_string(path)?);
        }
    }
    // A revision is tested once this package turns its feature on.
    let manifest = fs::read_to_string("Cargo.toml")?;
    let mut schemas = mcp_wire_codegen::corrected_schemas(&inputs)?;
    schemas.retain(|name, _| manifest.contains(&format!("\"{}\"", name.replace('-', "_"))));
    let definitions = |revision: &str| {
        let schema = &schemas[revision];
        schema
            .get("$defs")
            .unwrap_or(&schema["definitions"])
            .as_object()
    };

    let (mut revisions, mut conversions) = (String::new(), String::new());
    for (revision, schema) in &schemas {
        let (mut types, mut requests) = (String::new(), String::new());
        for (name, definition) in definitions(revision).into_iter().flatten() {
            let ty = rust_type(revision, name);
            let is_string = definition["type"] == "string" && definition["enum"].is_null();
            let decode = if is_string { "decode_string" } else { "decode" };
            writeln!(types, "({name:?}, {decode}::<{ty}> as Decoding),")?;
            if name.ends_with("Request") && definition["properties"]["method"]["const"].is_string()
            {
                writeln!(requests, "request::<{ty}>(),")?;
            }
            let has_it =
                |other: &&String| definitions(other).is_some_and(|all| all.contains_key(name));
            for target in schemas
                .keys()
                .filter(has_it)
                .filter(|target| *target != revision)
            {
                let is_own = OWN_TYPE.iter().any(|key| definition.get(key).is_some());
                if is_own && !SHARED.split(' ').any(|shared| shared == name) {
                    let other = rust_type(target, name);
                    writeln!(
                        conversions,
                        "({name:?}, {revision:?}, {target:?}, conversion!({ty} => {other})),"
                    )?;
                }
            }
        }
        let module = format!("v{}", revision.replace('-', "_"));
        let schema = schema.to_string();
        writeln!(
            revisions,
            "revision!({revision:?}, {module}, {schema:?}, [{types}], [{requests}]),"
        )?;
    }
    let out = env::var("OUT_DIR")?;
    fs::write(Path::new(&out).join("extensions.rs"), extensions(&inputs)?)?;
    for (revision, schema) in &schemas {
        let file = Path::new(&out).join(format!("{revision}.schema.json"));
        fs::write(file, schema.to_string())?;
    }
    fs::write(
        Path::new(&out).join("revisions.rs"),
        format!("vec![{revisions}]"),
    )?;
    fs::write(
        Path::new(&out).join("conversions.rs"),
        format!("&[{conversions}]"),
    )?;
    Ok(())
}
