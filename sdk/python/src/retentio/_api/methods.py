"""Written by generate.py: do not edit."""

from __future__ import annotations

from retentio._api import episodes as _episodes
from retentio._api import facts as _facts
from retentio._api import forget as _forget
from retentio._api import graph as _graph
from retentio._api import recall as _recall
from retentio._api import service as _service
from retentio._api import turns as _turns
from retentio._call import Handle, awaitable, blocking


class EntityMethods(Handle):
    remember_all = blocking(_episodes.remember_all)
    episodes = blocking(_episodes.episodes)
    episode = blocking(_episodes.episode)
    release = blocking(_episodes.release)
    feedback = blocking(_episodes.feedback)
    buffer = blocking(_episodes.buffer)
    recall = blocking(_recall.recall)
    context = blocking(_recall.context)
    begin_turn = blocking(_turns.begin_turn)
    end_turn = blocking(_turns.end_turn)
    pause = blocking(_recall.pause)
    resume = blocking(_recall.resume)
    discard_paused = blocking(_recall.discard_paused)
    facts = blocking(_facts.facts)
    write_facts = blocking(_facts.write_facts)
    fact = blocking(_facts.fact)
    correct = blocking(_facts.correct)
    invalidate = blocking(_facts.invalidate)
    profile = blocking(_facts.profile)
    conflicts = blocking(_facts.conflicts)
    graph = blocking(_graph.graph)
    worked = blocking(_graph.worked)
    describe = blocking(_service.describe)
    set_entity = blocking(_service.set_entity)
    settle = blocking(_episodes.settle)
    consolidate = blocking(_service.consolidate)
    forget = blocking(_forget.forget)


class AsyncEntityMethods(Handle):
    remember_all = awaitable(_episodes.remember_all)
    episodes = awaitable(_episodes.episodes)
    episode = awaitable(_episodes.episode)
    release = awaitable(_episodes.release)
    feedback = awaitable(_episodes.feedback)
    buffer = awaitable(_episodes.buffer)
    recall = awaitable(_recall.recall)
    context = awaitable(_recall.context)
    begin_turn = awaitable(_turns.begin_turn)
    end_turn = awaitable(_turns.end_turn)
    pause = awaitable(_recall.pause)
    resume = awaitable(_recall.resume)
    discard_paused = awaitable(_recall.discard_paused)
    facts = awaitable(_facts.facts)
    write_facts = awaitable(_facts.write_facts)
    fact = awaitable(_facts.fact)
    correct = awaitable(_facts.correct)
    invalidate = awaitable(_facts.invalidate)
    profile = awaitable(_facts.profile)
    conflicts = awaitable(_facts.conflicts)
    graph = awaitable(_graph.graph)
    worked = awaitable(_graph.worked)
    describe = awaitable(_service.describe)
    set_entity = awaitable(_service.set_entity)
    settle = awaitable(_episodes.settle)
    consolidate = awaitable(_service.consolidate)
    forget = awaitable(_forget.forget)


class MemoryMethods(Handle):
    entities = blocking(_service.entities)
    search = blocking(_recall.search)
    jobs = blocking(_service.jobs)
    retry_jobs = blocking(_service.retry_jobs)
    status = blocking(_service.status)
    audit = blocking(_forget.audit)
    create_key = blocking(_service.create_key)
    keys = blocking(_service.keys)
    revoke_key = blocking(_service.revoke_key)
    all_keys = blocking(_service.all_keys)
    reembed = blocking(_service.reembed)
    sweep = blocking(_forget.sweep)


class AsyncMemoryMethods(Handle):
    entities = awaitable(_service.entities)
    search = awaitable(_recall.search)
    jobs = awaitable(_service.jobs)
    retry_jobs = awaitable(_service.retry_jobs)
    status = awaitable(_service.status)
    audit = awaitable(_forget.audit)
    create_key = awaitable(_service.create_key)
    keys = awaitable(_service.keys)
    revoke_key = awaitable(_service.revoke_key)
    all_keys = awaitable(_service.all_keys)
    reembed = awaitable(_service.reembed)
    sweep = awaitable(_forget.sweep)
