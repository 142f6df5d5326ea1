from fnd.posts.post import Post
from fnd.store import tables
from fnd.store.work import leases
from tests.store.steps import rows, send
from workers.celery_app import create_app, send_chain
from workers.lost_chains import LostChains


def test_only_a_chain_that_is_nowhere_is_sent_again(box):
    database, app = box.database, create_app(box.settings)
    send(database, *(Post(str(n), text="words") for n in range(3)))
    queued, lost, running = (leases.grant(database, 1, 3600).token for _ in range(3))
    send_chain(app, queued)
    leases.pass_on(database, lost, "embed", 3600)
    leases.begin(database, running, "features", 3600)
    chains = LostChains(database, app)

    def held_after(checks):
        for _ in range(checks):
            chains.check()
        return {row.token for row in rows(database, tables.leases)}

    assert held_after(10) == {queued, lost, running}
    leases.drop(database, running)
    assert held_after(1) == {queued, lost}
    assert held_after(10) == {queued}
    assert {row.batch_limit for row in rows(database, tables.inbox)} == {None}
