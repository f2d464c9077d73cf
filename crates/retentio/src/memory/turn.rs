//! A whole turn of an agent, around a call to its model.

use serde_json::Value;

use super::{Entity, blocking};
use crate::{EndTurn, OpenTurn, Primed, Result, Turn};

impl blocking::Entity {
    /// Runs a whole turn. `model` is given the context, and returns the model's reply as a message in OpenAI's or
    /// Anthropic's shape. The user's words are on disk before it is called; facts are learned in the background.
    pub fn turn(&self, request: impl Into<Turn>, model: impl FnOnce(&Primed) -> Result<Value>) -> Result<OpenTurn> {
        let turn = self.begin_turn(request)?;
        self.end_turn(EndTurn::new(&turn, [model(&turn.context)?]))?;
        Ok(turn)
    }
}

impl Entity {
    /// Runs a whole turn. `model` is given the context, and returns the model's reply as a message in OpenAI's or
    /// Anthropic's shape. The user's words are on disk before it is called; facts are learned in the background.
    pub async fn turn<F>(&self, request: impl Into<Turn>, model: impl FnOnce(Primed) -> F) -> Result<OpenTurn>
    where
        F: Future<Output = Result<Value>>,
    {
        let turn = self.begin_turn(request).await?;
        let reply = model(turn.context.clone()).await?;
        self.end_turn(EndTurn::new(&turn, [reply])).await?;
        Ok(turn)
    }
}
