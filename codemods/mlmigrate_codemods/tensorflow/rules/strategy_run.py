from mlmigrate.api import Attribute, Match, fix, rule


@rule(
    "tensorflow/strategy-run",
    on=".experimental_run_v2",
    changed="2.2",
    errors=["AttributeError: 'MirroredStrategy' object has no attribute 'experimental_run_v2'"],
)
def strategy_run(member: Attribute) -> Match | None:
    """Call a distribution strategy's `run`.

    It takes the same arguments as `experimental_run_v2` did.

         import tensorflow as tf
        -tf.distribute.get_strategy().experimental_run_v2(step)
        +tf.distribute.get_strategy().run(step)
    """
    if member.receiver.members(member.name) or not member.imports("tensorflow"):
        return None
    return fix(member, "`experimental_run_v2` is now `run`.", member.rename("run"), safe=True)
