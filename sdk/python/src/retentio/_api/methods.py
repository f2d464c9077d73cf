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
    recall = blocking(_recall.recall)
    context = blocking(_recall.context)
    brief = blocking(_service.brief)
    begin_turn = blocking(_turns.begin_turn)
    end_turn = blocking(_turns.end_turn)
    episode = blocking(_episodes.episode)
    feedback = blocking(_episodes.feedback)
    buffer = blocking(_episodes.buffer)
    settle = blocking(_episodes.settle)
    pause = blocking(_recall.pause)
    resume = blocking(_recall.resume)
    discard_paused = blocking(_recall.discard_paused)
    describe = blocking(_service.describe)
    set_entity = blocking(_service.set_entity)
    facts = blocking(_facts.facts)
    write_facts = blocking(_facts.write_facts)
    profile = blocking(_facts.profile)
    fact = blocking(_facts.fact)
    correct = blocking(_facts.correct)
    invalidate = blocking(_facts.invalidate)
    close_fact = blocking(_facts.close_fact)
    open = blocking(_service.open)
    totals = blocking(_service.totals)
    conflicts = blocking(_facts.conflicts)
    graph = blocking(_graph.graph)
    worked = blocking(_graph.worked)
    consolidate = blocking(_service.consolidate)
    release = blocking(_episodes.release)
    forget = blocking(_forget.forget)


class AsyncEntityMethods(Handle):
    remember_all = awaitable(_episodes.remember_all)
    episodes = awaitable(_episodes.episodes)
    recall = awaitable(_recall.recall)
    context = awaitable(_recall.context)
    brief = awaitable(_service.brief)
    begin_turn = awaitable(_turns.begin_turn)
    end_turn = awaitable(_turns.end_turn)
    episode = awaitable(_episodes.episode)
    feedback = awaitable(_episodes.feedback)
    buffer = awaitable(_episodes.buffer)
    settle = awaitable(_episodes.settle)
    pause = awaitable(_recall.pause)
    resume = awaitable(_recall.resume)
    discard_paused = awaitable(_recall.discard_paused)
    describe = awaitable(_service.describe)
    set_entity = awaitable(_service.set_entity)
    facts = awaitable(_facts.facts)
    write_facts = awaitable(_facts.write_facts)
    profile = awaitable(_facts.profile)
    fact = awaitable(_facts.fact)
    correct = awaitable(_facts.correct)
    invalidate = awaitable(_facts.invalidate)
    close_fact = awaitable(_facts.close_fact)
    open = awaitable(_service.open)
    totals = awaitable(_service.totals)
    conflicts = awaitable(_facts.conflicts)
    graph = awaitable(_graph.graph)
    worked = awaitable(_graph.worked)
    consolidate = awaitable(_service.consolidate)
    release = awaitable(_episodes.release)
    forget = awaitable(_forget.forget)


class MemoryMethods(Handle):
    entities = blocking(_service.entities)
    search = blocking(_recall.search)
    all_open = blocking(_service.all_open)
    find_facts = blocking(_facts.find_facts)
    jobs = blocking(_service.jobs)
    retry_jobs = blocking(_service.retry_jobs)
    reembed = blocking(_service.reembed)
    create_key = blocking(_service.create_key)
    keys = blocking(_service.keys)
    all_keys = blocking(_service.all_keys)
    revoke_key = blocking(_service.revoke_key)
    status = blocking(_service.status)
    sweep = blocking(_forget.sweep)
    audit = blocking(_forget.audit)


class AsyncMemoryMethods(Handle):
    entities = awaitable(_service.entities)
    search = awaitable(_recall.search)
    all_open = awaitable(_service.all_open)
    find_facts = awaitable(_facts.find_facts)
    jobs = awaitable(_service.jobs)
    retry_jobs = awaitable(_service.retry_jobs)
    reembed = awaitable(_service.reembed)
    create_key = awaitable(_service.create_key)
    keys = awaitable(_service.keys)
    all_keys = awaitable(_service.all_keys)
    revoke_key = awaitable(_service.revoke_key)
    status = awaitable(_service.status)
    sweep = awaitable(_forget.sweep)
    audit = awaitable(_forget.audit)
