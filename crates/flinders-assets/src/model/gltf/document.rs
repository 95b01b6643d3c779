//! A glTF file's JSON, and its bytes, which are read and unpacked when first needed.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::compression;
use super::schema::{Asset, Header, Root, item};
use crate::cursor::Cursor;
use crate::error::{Parsed, invalid, unsupported};
use crate::files::{Files, quote};
use crate::json::{self, Whole};
use crate::limits;

const BUFFER_EXTENSIONS: &[&str] = &["bin", "glbin", "glbuf"];

/// Extensions that are read, or that change nothing that Flinders shows.
const UNDERSTOOD: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
    "KHR_xmp_json_ld",
];

/// Lacking one of these costs only textures, which the job can go on without.
const TEXTURE_FORMATS: &[&str] = &["EXT_texture_avif", "KHR_texture_basisu", "MSFT_texture_dds"];

type Lazy<T> = OnceCell<Parsed<T>>;

pub(super) struct Document<'a> {
    pub root: Root,
    pub files: &'a Files<'a>,
    binary: Option<&'a [u8]>,
    buffers: Vec<Lazy<Cow<'a, [u8]>>>,
    unpacked_views: Vec<Lazy<Vec<u8>>>,
    bytes_held: Cell<u64>,
}

impl<'a> Document<'a> {
    pub(super) fn parse(bytes: &'a [u8], files: &'a Files<'a>) -> Parsed<Self> {
        let (text, binary) = if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
        let root: Root = json::parse(text).or_else(|fault| {
            // Another version or an unknown extension explains a strange shape better than the shape does.
            if let Ok(Header { asset, extensions_required }) = json::parse(text) {
                check_support(&asset, &extensions_required, files)?;
            }
            let is_json = text.iter().take(256).any(|&byte| byte == b'{') && !text.starts_with(b"<");
            Err(if is_json { fault } else { invalid("it is not glTF: it starts as neither a GLB file nor JSON") })
        })?;
        check_support(&root.asset, &root.extensions_required, files)?;
        let buffers = root.buffers.iter().map(|_| Lazy::new()).collect();
        let unpacked_views = root.buffer_views.iter().map(|_| Lazy::new()).collect();
        Ok(Self { root, files, binary, buffers, unpacked_views, bytes_held: Cell::new(0) })
    }

    pub(super) fn view(&self, index: Whole) -> Parsed<&[u8]> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let Some(packed) = &view.extensions.meshopt else {
            return self.slice(view.buffer, view.byte_offset, view.byte_length);
        };
        let unpacked = self.unpacked_views[index.index()].get_or_init(|| {
            self.hold(packed.count.wide() * packed.byte_stride.wide())?;
            compression::meshopt(packed, self.slice(packed.buffer, packed.byte_offset, packed.byte_length)?)
        });
        unpacked.as_deref().map_err(|fault| fault.clone().within(format_args!("buffer view {}", index.0)))
    }

    /// Counts bytes that are about to be read or unpacked against the limit.
    pub(super) fn hold(&self, bytes: u64) -> Parsed<()> {
        self.bytes_held.set(self.bytes_held.get().saturating_add(bytes));
        limits::BUFFER_BYTES.check(self.bytes_held.get())?;
        limits::MemoryNeed::default().add_bytes(bytes)
    }

    /// Lists as inputs the files that are named but not needed, such as the maps of unused materials.
    pub(super) fn note_named_files(&self) {
        let images = self.root.images.iter().map(|image| (&image.uri, crate::Image::EXTENSIONS));
        for (uri, extensions) in images.chain(self.root.buffers.iter().map(|buffer| (&buffer.uri, BUFFER_EXTENSIONS))) {
            if let Some(uri) = uri.as_deref().filter(|uri| !is_embedded(uri)) {
                // One that is missing cannot be overwritten.
                let _ = self.files.find(self.files.folder(), uri, extensions);
            }
        }
    }

    fn slice(&self, buffer: Whole, offset: Whole, length: Whole) -> Parsed<&[u8]> {
        let uri = item(&self.root.buffers, buffer, "buffer")?.uri.as_deref();
        let place = || format!("buffer {}", buffer.0);
        let loaded = self.buffers[buffer.index()].get_or_init(|| self.load(uri));
        let bytes = loaded.as_deref().map_err(|fault| fault.clone().within(place()))?;
        let file = || uri.filter(|uri| !is_embedded(uri)).map_or_else(place, quote);
        Cursor::at(bytes, offset.wide()).take(length.wide()).map_err(|fault| fault.within(file()))
    }

    fn load(&self, uri: Option<&str>) -> Parsed<Cow<'a, [u8]>> {
        let bytes = match uri {
            None => return self.binary.map(Cow::Borrowed).ok_or_else(|| invalid("it has no data")),
            Some(uri) if is_embedded(uri) => Cow::Owned(embedded(uri)?),
            Some(uri) => {
                let path = self.files.find(self.files.folder(), uri, BUFFER_EXTENSIONS)?;
                self.files.read(&path, limits::MODEL_BYTES)?
            }
        };
        self.hold(bytes.len() as u64)?;
        Ok(bytes)
    }
}

pub(super) fn is_embedded(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

pub(super) fn embedded(uri: &str) -> Parsed<Vec<u8>> {
    const LENIENT: GeneralPurposeConfig = GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true);
    const BASE64: GeneralPurpose = GeneralPurpose::new(&base64::alphabet::STANDARD, LENIENT);

    let (kind, data) = uri.split_once(',').ok_or_else(|| invalid("its data URI has no data"))?;
    let unescaped = percent_encoding::percent_decode_str(data);
    if !kind.to_ascii_lowercase().ends_with(";base64") {
        return Ok(unescaped.collect());
    }
    let tidied = || unescaped.filter(|byte| !byte.is_ascii_whitespace()).collect::<Vec<u8>>();
    let bytes = BASE64.decode(data).or_else(|_| BASE64.decode(tidied()));
    bytes.map_err(|error| invalid(format_args!("its data URI is not base64: {error}")))
}

/// The JSON chunk and the binary one.
fn split_glb(bytes: &[u8]) -> Parsed<(&[u8], Option<&[u8]>)> {
    let mut file = Cursor::at(bytes, 4);
    let (version, length) = (file.u32()?, file.u32()?);
    if version != 2 {
        return Err(unsupported(format_args!("it is GLB version {version}, and only version 2 can be read")));
    }
    Cursor::at(bytes, 0).take(length.into())?;
    let (mut text, mut binary) = (None, None);
    while binary.is_none() && file.position() + 8 <= length.into() {
        let (size, kind) = (file.u32()?, file.array()?);
        let chunk = Some(file.take(size.into())?);
        match &kind {
            b"JSON" => text = text.or(chunk),
            b"BIN\0" => binary = chunk,
            _ => {}
        }
    }
    Ok((text.ok_or_else(|| invalid("the GLB file has no JSON"))?, binary))
}

fn check_support(asset: &Asset, required: &[String], files: &Files) -> Parsed<()> {
    let version = asset.version.to_string();
    if !asset.version.is_null() && version.trim_matches('"').split('.').next() != Some("2") {
        return Err(unsupported(format_args!("it is glTF version {version:.20}, and only version 2 can be read")));
    }
    let lacking = required.iter().map(String::as_str).filter(|name| !UNDERSTOOD.contains(name));
    let (formats, others): (Vec<_>, Vec<_>) = lacking.partition(|name| TEXTURE_FORMATS.contains(name));
    if !others.is_empty() {
        let names: Vec<_> = others.into_iter().map(quote).collect();
        return Err(unsupported(format_args!("it requires an extension that Flinders lacks: {}", names.join(", "))));
    }
    for name in formats {
        files.warn(format_args!("it requires {name}, which Flinders lacks: textures in that format are left out"));
    }
    Ok(())
}
