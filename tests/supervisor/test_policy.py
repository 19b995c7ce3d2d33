from hypothesis import given
from hypothesis import strategies as st

from llm_gateway_supervisor.policy import LINGER_SECONDS, TURN_SECONDS, Grant, Load, Policy, Ticket
from llm_gateway_supervisor.protocol import Launch

A, B = (Launch(name, "engine", "", (name,), context=1000, slots=2) for name in "ab")


def arrive(policy, launch, now, tokens=1, bulk=False):
    policy.arrive(ticket := Ticket(launch, tokens, bulk, now))
    return ticket


def serving(launch, **options):
    policy = Policy()
    first = arrive(policy, launch, 0, **options)
    assert policy.step(0) == Load(launch)
    policy.loaded(0)
    assert policy.step(0) == Grant(first)
    return policy, first


@given(st.lists(st.tuples(st.sampled_from([A, B]), st.integers(0, 1500)), min_size=1, max_size=12))
def test_a_loaded_model_serves_all_who_waited_for_it_in_order(requests):
    policy = Policy()
    tickets = [arrive(policy, launch, 0, tokens) for launch, tokens in requests]
    served, loads = [], 0
    while policy.waiting:
        match policy.step(1):
            case Load():
                loads += 1
                policy.loaded(1)
            case Grant(ticket):
                served.append(ticket)
                assert sum(each.reservation for each in policy.running) <= 1000
            case None:
                policy.leave(policy.running[0], 1)
    assert served == sorted(tickets, key=lambda ticket: ticket.launch != tickets[0].launch)
    assert loads == len({launch for launch, _ in requests})


def test_a_latecomer_does_not_overtake_a_switch():
    policy, first = serving(A)
    arrive(policy, B, 1)
    arrive(policy, A, 2)
    assert policy.step(2) is None
    policy.leave(first, 3)
    assert policy.step(3) == Load(B)


def test_batch_rows_yield_to_a_question():
    policy, first = serving(A, tokens=1000, bulk=True)
    arrive(policy, A, 1, tokens=1000, bulk=True)
    question = arrive(policy, A, 2)
    policy.leave(first, 3)
    assert policy.step(3) == Grant(question)


def test_two_batches_take_turns():
    policy, row = serving(A, bulk=True)
    arrive(policy, B, 0.5, bulk=True)
    for now in range(1, int(TURN_SECONDS) + 1):
        policy.leave(row, now - 0.1)
        assert policy.step(now - 0.1) is None
        row = arrive(policy, A, now - 0.05, bulk=True)
        assert policy.step(now - 0.05) == Grant(row)
    policy.leave(row, TURN_SECONDS + 1)
    arrive(policy, A, TURN_SECONDS + 1, bulk=True)
    assert policy.step(TURN_SECONDS + 1) == Load(B)


def test_a_finished_batch_gives_up_its_turn():
    policy, row = serving(A, bulk=True)
    arrive(policy, B, 1, bulk=True)
    policy.leave(row, 2)
    assert policy.step(2 + LINGER_SECONDS) == Load(B)


def test_a_load_that_nobody_wants_any_more_is_abandoned():
    policy = Policy()
    first = arrive(policy, A, 0)
    policy.step(0)
    arrive(policy, B, 1)
    assert policy.step(1) is None
    policy.leave(first, 2)
    assert policy.step(2) == Load(B)
