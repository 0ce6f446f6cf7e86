//! Secret values that are made up where a write is executed, so that no decision ever holds or repeats them.

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE, Engine};
use p256::pkcs8::{EncodePublicKey, LineEnding};

use super::{ApiError, Json, Object, Text};

/// Fills a buffer with random bytes.
pub type Entropy<'a> = dyn FnMut(&mut [u8]) -> Result<(), ApiError> + 'a;

/// How to make up part of a Secret's data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Recipe {
    /// Characters drawn evenly from an alphabet.
    Characters {
        /// The key in the Secret.
        key: Text,
        /// Between 1 and 256 ASCII characters.
        alphabet: &'static str,
        /// How many to draw.
        length: usize,
    },
    /// A Fernet key: 32 bytes in URL-safe base64.
    Fernet {
        /// The key in the Secret.
        key: Text,
    },
    /// A P-256 key pair in PEM.
    P256 {
        /// The key in the Secret for the SEC1 private half.
        private: Text,
        /// The key in the Secret for the SPKI public half.
        public: Text,
    },
}

impl Recipe {
    /// The Secret with the recipes' values added to its data.
    pub fn fill(recipes: &[Recipe], secret: &Object, entropy: &mut Entropy<'_>) -> Result<Object, ApiError> {
        let mut json = secret.json().clone();
        for recipe in recipes {
            for (key, value) in recipe.values(entropy)? {
                json["data"][key.as_str()] = Json::from(BASE64_STANDARD.encode(value));
            }
        }
        Ok(Object::named(secret.key().clone(), json))
    }

    fn values(&self, entropy: &mut Entropy<'_>) -> Result<Vec<(&Text, Vec<u8>)>, ApiError> {
        let mut block = [0; 32];
        match self {
            Self::Characters { key, alphabet, length } => {
                if !(1..=256).contains(&alphabet.len()) {
                    return Err(ApiError::invalid(format!("the alphabet for {key} needs 1 to 256 characters")));
                }
                // Bytes past the last whole round of the alphabet would favour its start.
                let (mut drawn, fair) = (Vec::new(), 256 - 256 % alphabet.len());
                while drawn.len() < *length {
                    entropy(&mut block)?;
                    let usable = block.iter().map(|byte| usize::from(*byte)).filter(|byte| *byte < fair);
                    drawn.extend(usable.map(|byte| alphabet.as_bytes()[byte % alphabet.len()]));
                }
                drawn.truncate(*length);
                Ok(vec![(key, drawn)])
            }
            Self::Fernet { key } => {
                entropy(&mut block)?;
                Ok(vec![(key, BASE64_URL_SAFE.encode(block).into_bytes())])
            }
            Self::P256 { private, public } => loop {
                entropy(&mut block)?;
                // One block in four billion lies outside the curve's order.
                let Ok(pair) = p256::SecretKey::from_slice(&block) else { continue };
                let halves = (pair.to_sec1_pem(LineEnding::LF), pair.public_key().to_public_key_pem(LineEnding::LF));
                let (Ok(private_pem), Ok(public_pem)) = halves else {
                    return Err(ApiError::invalid(format!("cannot encode {private} as PEM")));
                };
                return Ok(vec![(private, private_pem.as_bytes().to_vec()), (public, public_pem.into_bytes())]);
            },
        }
    }
}
