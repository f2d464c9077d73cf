"""A support agent that remembers a customer from one contact to the next.

    pip install ./sdk/python
    python examples/support_agent.py

With no model it prints the prompt that one would get. To have it answered, `pip install openai`, set OPENAI_API_KEY
(and OPENAI_BASE_URL for another provider), and add `--model NAME`.
"""

import argparse
import tempfile
from datetime import datetime, timedelta, timezone
from pathlib import Path

from retentio import Entity, Memory

CUSTOMER = "customer-1042"
INSTRUCTIONS = "You are the support agent of a file-sync service. Do not ask for what you already know."


def record_history(customer: Entity) -> None:
    """What the billing system, a ticket and two earlier chats have said."""

    def days_ago(days: int) -> datetime:
        return datetime.now(timezone.utc) - timedelta(days=days)

    customer.write_facts([{"predicate": "plan", "object": "Business"}], source="billing")
    customer.remember("My name is Imani. I live in Leeds and I prefer email.", session="chat-1", time=days_ago(90))
    customer.remember(
        "Uploads stalled at 99% behind the office proxy. Turning off chunked transfer fixed it.",
        role="note",
        kind="support_ticket",
        external_id="ticket-7731",
        actions=["disable_chunked_transfer"],
        outcome="resolved",
        time=days_ago(60),
    )
    customer.remember("I moved to Bristol last week.", session="chat-2", time=days_ago(20))


def complete(model: str, system: str, question: str) -> str:
    from openai import OpenAI

    reply = OpenAI().chat.completions.create(
        model=model, messages=[{"role": "system", "content": system}, {"role": "user", "content": question}]
    )
    return reply.choices[0].message.content or ""


def take_turn(customer: Entity, session: str, question: str, model: str | None) -> None:
    """Recall, call the model, and record both sides."""
    system = f"{INSTRUCTIONS}\n\n{customer.context(question, session=session, budget=800).text}"
    customer.remember(question, session=session)
    print(f"--- System prompt\n{system}\n--- Customer\n{question}")
    if model and (answer := complete(model, system, question)):
        customer.remember(answer, role="assistant", session=session)
        print(f"--- Agent\n{answer}")


def main() -> None:
    parser = argparse.ArgumentParser(description="A support agent that remembers a customer.")
    parser.add_argument("--model", help="the model that answers; without one, only the prompt is shown")
    model = parser.parse_args().model

    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder) / "support.db"
        with Memory(store) as memory:
            record_history(memory.entity(CUSTOMER))

        # A later contact: all that is known comes from the file.
        with Memory(store) as memory:
            customer = memory.entity(CUSTOMER)
            take_turn(customer, "chat-3", "My uploads are stuck again at the new office.", model)
            print("--- Where the customer has lived")
            for fact in customer.facts(predicate="lives_in", history=True).facts:
                print(f"{fact.object}: {fact.status}")


if __name__ == "__main__":
    main()
