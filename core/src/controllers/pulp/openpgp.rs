//! The fingerprint of an OpenPGP key (RFC 9580).

use base64::prelude::{BASE64_STANDARD, Engine};
use sha1::{Digest, Sha1};

const SECRET_KEY_PACKET: u8 = 5;
const PUBLIC_KEY_PACKET: u8 = 6;

/// The fingerprint of the first primary key in an armoured text, if that is a version 4 key.
pub(super) fn fingerprint(armoured: &str) -> Option<String> {
    let lines = armoured.lines().map(str::trim).skip_while(|line| !line.starts_with("-----BEGIN PGP")).skip(1);
    let body = lines.filter(|line| !line.contains(':')).take_while(|line| !line.starts_with(['=', '-']));
    let packets = BASE64_STANDARD.decode(body.collect::<String>()).ok()?;
    let public = public_part(first_key_packet(&packets)?)?;
    let length = u16::try_from(public.len()).ok()?.to_be_bytes();
    let hash = Sha1::new().chain_update([0x99]).chain_update(length).chain_update(public).finalize();
    Some(hash.iter().map(|byte| format!("{byte:02X}")).collect())
}

fn number(bytes: &[u8], at: usize, width: usize) -> Option<usize> {
    Some(bytes.get(at..at + width)?.iter().fold(0, |sum, byte| sum << 8 | usize::from(*byte)))
}

fn first_key_packet(packets: &[u8]) -> Option<&[u8]> {
    let header = *packets.first()?;
    let (tag, start, length) = match (header >> 6, number(packets, 1, 1)?) {
        (0b10, _) => {
            let width = 1 << (header & 3);
            (header >> 2 & 0xf, 1 + width, number(packets, 1, width)?)
        }
        (0b11, short @ ..192) => (header & 0x3f, 2, short),
        (0b11, 192..224) => (header & 0x3f, 3, number(packets, 1, 2)? - (192 << 8) + 192),
        (0b11, 255) => (header & 0x3f, 6, number(packets, 2, 4)?),
        _ => return None,
    };
    packets.get(start..)?.get(..length).filter(|_| [SECRET_KEY_PACKET, PUBLIC_KEY_PACKET].contains(&tag))
}

/// A secret key's packet begins with the public key's, whose length depends on the algorithm.
fn public_part(key: &[u8]) -> Option<&[u8]> {
    let [4, _, _, _, _, algorithm, ..] = key else { return None };
    let after_integer = |at: usize| Some(at + 2 + number(key, at, 2)?.div_ceil(8));
    let after_integers = |count: usize| (0..count).try_fold(6, |at, _| after_integer(at));
    let end = match algorithm {
        1..=3 => after_integers(2)?,                       // RSA
        17 => after_integers(4)?,                          // DSA
        19 | 22 => after_integer(7 + number(key, 6, 1)?)?, // ECDSA and EdDSA, after their curve's name
        27 => 6 + 32,                                      // Ed25519
        28 => 6 + 57,                                      // Ed448
        _ => return None,
    };
    key.get(..end)
}
