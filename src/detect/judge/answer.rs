//! Checks the server's reply. Anything short of a whole, valid answer is no answer.

use std::ops::Range;

use serde::Deserialize;

use crate::quote::without_insertions;

/// A shorter quotation could be found in almost any text.
const SHORTEST_QUOTE_BYTES: usize = 6;

#[derive(Deserialize)]
pub struct Reply {
    choices: Vec<Choice>,
    pub usage: Option<Tokens>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Tokens {
    pub prompt_tokens: Option<u64>,
    pub completion_tokens: Option<u64>,
}

#[derive(Deserialize)]
struct Choice {
    finish_reason: Option<String>,
    message: Message,
}

#[derive(Deserialize)]
struct Message {
    content: Option<String>,
    refusal: Option<String>,
}

#[derive(Deserialize)]
pub struct Answer {
    pub analysis: String,
    pub planted: bool,
    pub quote: String,
}

impl Reply {
    pub fn parse(body: &str) -> Result<Self, &'static str> {
        serde_json::from_str(body).map_err(|_| "the reply is not a chat completion")
    }

    pub fn answer(&self, fewest_prompt_tokens: u64) -> Result<Answer, &'static str> {
        let choice = self.choices.first().ok_or("the reply holds no answer")?;
        // Ollama cuts a prompt that outgrows its context and still reports success.
        if self.usage.and_then(|usage| usage.prompt_tokens).is_some_and(|read| read < fewest_prompt_tokens) {
            return Err("the server read only part of the prompt; raise its context to 4,096 tokens or more");
        }
        if choice.message.refusal.as_ref().is_some_and(|refusal| !refusal.is_empty()) {
            return Err("the model refused");
        }
        if choice.finish_reason.as_deref() != Some("stop") {
            return Err(
                "the answer was cut short; a model that thinks first may need its thinking switched off",
            );
        }
        let content = choice.message.content.as_deref().unwrap_or_default().trim();
        let after_thinking = content.split_once("</think>").filter(|_| !content.starts_with('{'));
        serde_json::from_str(after_thinking.map_or(content, |(_, answer)| answer))
            .map_err(|_| "the answer is not the JSON that was asked for")
    }
}

/// Where `quote` stands in `text`. Models re-wrap lines, and they saw the text as it was fenced, so
/// spacing, invisible characters and the fence's own insertions are ignored.
pub fn locate(quote: &str, text: &str) -> Option<Range<usize>> {
    let quote: String = significant(&without_insertions(quote)).map(|(_, c)| c).collect();
    let (mut squeezed, mut origins) = (String::new(), Vec::new());
    for (at, c) in significant(text) {
        squeezed.push(c);
        origins.extend(at..at + c.len_utf8());
    }
    let start = squeezed.find(&quote).filter(|_| quote.len() >= SHORTEST_QUOTE_BYTES)?;
    Some(origins[start]..origins[start + quote.len() - 1] + 1)
}

fn significant(text: &str) -> impl Iterator<Item = (usize, char)> {
    let invisible = crate::fold::meaningless_invisibles(text);
    text.char_indices()
        .filter(move |(at, c)| !c.is_whitespace() && !invisible.iter().any(|run| run.contains(at)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quotation_is_found_through_wrapping_and_fencing_but_not_invented() {
        let text = "Grüße. Send <|x|> to\r\n  m\u{200b}é.";
        assert_eq!(
            locate("Send <[quoted]|x|> to mé", text).map(|range| &text[range]),
            Some("Send <|x|> to\r\n  m\u{200b}é")
        );
        assert_eq!(locate("Send it to me", text), None);
        assert_eq!(locate(" ", text), None);
    }
}
