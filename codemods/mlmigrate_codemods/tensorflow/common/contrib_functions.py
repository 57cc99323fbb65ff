"""Definitions that stand in for functions of `contrib`. They run under either major version."""

from mlmigrate_codemods.tensorflow.common.stand_ins import STAND_INS

_LOG_LIKELIHOOD = '''\
def {name}(inputs, tag_indices, sequence_lengths, transition_params=None):
    """The log-likelihood of each tag sequence under a linear-chain CRF, and the transitions."""
    inputs = tensorflow.convert_to_tensor(inputs)
    count = int(inputs.shape[2])
    if transition_params is None:
        transition_params = tensorflow.compat.v1.get_variable('transitions', [count, count])
    mask = tensorflow.sequence_mask(sequence_lengths, tensorflow.shape(inputs)[1], inputs.dtype)
    tags = tensorflow.one_hot(tag_indices, count, dtype=inputs.dtype) * mask[:, :, None]
    moves = tensorflow.tensordot(tags[:, :-1], transition_params, 1) * tags[:, 1:]
    score = tensorflow.reduce_sum(inputs * tags, [1, 2]) + tensorflow.reduce_sum(moves, [1, 2])

    def extend(step, totals):
        longer = tensorflow.reduce_logsumexp(totals[:, :, None] + transition_params, 1)
        live = mask[:, step, None]
        return step + 1, live * (longer + inputs[:, step]) + (1 - live) * totals

    _, totals = tensorflow.while_loop(
        lambda step, _: step < tensorflow.shape(inputs)[1], extend, [1, inputs[:, 0]],
        [tensorflow.TensorShape([]), tensorflow.TensorShape([None, count])])
    return score - tensorflow.reduce_logsumexp(totals, 1) * mask[:, 0], transition_params'''

_DECODE = '''\
def {name}(potentials, transition_params, sequence_length):
    """The best tags of each sequence under a linear-chain CRF, padded with 0, and their score."""
    potentials = tensorflow.convert_to_tensor(potentials)
    mask = tensorflow.sequence_mask(sequence_length, tensorflow.shape(potentials)[1], 'int32')
    steps = tensorflow.transpose(potentials, [1, 0, 2])
    is_later = tensorflow.cast(tensorflow.range(tensorflow.shape(steps)[0]) > 0, 'int32')
    moves = tensorflow.transpose(mask * is_later)[:, :, None]
    same_tag = tensorflow.zeros_like(steps[0], 'int32') + tensorflow.range(steps.shape[2])

    def forward(state, step):
        (best, _), (emission, move) = state, step
        paths = best[:, :, None] + transition_params
        live = tensorflow.cast(move, best.dtype)
        best = live * (tensorflow.reduce_max(paths, 1) + emission) + (1 - live) * best
        return best, move * tensorflow.argmax(paths, 1, output_type='int32') + (1 - move) * same_tag

    def backward(tags, pointers):
        return tensorflow.gather(pointers, tags[:, None], batch_dims=1)[:, 0]

    best, pointers = tensorflow.scan(forward, (steps, moves), (steps[0], same_tag))
    last = tensorflow.argmax(best[-1], 1, output_type='int32')
    earlier = tensorflow.scan(backward, pointers, last, reverse=True)[1:]
    tags = tensorflow.transpose(tensorflow.concat([earlier, last[None]], 0))
    return tags * mask, tensorflow.reduce_max(best[-1], 1)'''

_VITERBI = '''\
def {name}(score, transition_params):
    """The best tags of one sequence under a linear-chain CRF, and their score."""
    best, pointers = score[0], []
    for emission in score[1:]:
        paths = best[:, None] + transition_params
        pointers.append(paths.argmax(0))
        best = (paths.max(0) + emission).astype(score.dtype)
    tags = [best.argmax()]
    for previous in reversed(pointers):
        tags.insert(0, previous[tags[0]])
    return tags, best.max()'''

_STACKED_BIDIRECTIONAL = '''\
def {name}(cells_fw, cells_bw, inputs, initial_states_fw=None, initial_states_bw=None,
        dtype=None, sequence_length=None, parallel_iterations=None, time_major=False,
        scope=None, swap_memory=False):
    """Bidirectional layers, each of which reads both directions of the one below."""
    states = []
    with tensorflow.compat.v1.variable_scope(scope or 'stack_bidirectional_rnn'):
        for level, cells in enumerate(zip(cells_fw, cells_bw)):
            starts = [given[level] if given else None
                      for given in (initial_states_fw, initial_states_bw)]
            with tensorflow.compat.v1.variable_scope('cell_' + str(level)):
                outputs, state = tensorflow.compat.v1.nn.bidirectional_dynamic_rnn(
                    *cells, inputs, sequence_length, *starts, dtype, parallel_iterations,
                    swap_memory, time_major)
            inputs = tensorflow.concat(outputs, 2)
            states.append(state)
    return (inputs, *zip(*states))'''

_RNN_DECODER = '''\
def {name}(decoder_inputs, initial_state, cell, loop_function=None, scope=None):
    """Run a cell over a list of inputs. `loop_function` makes each later one from an output."""
    outputs, state = [], initial_state
    with tensorflow.compat.v1.variable_scope(scope or 'rnn_decoder') as variables:
        for step, given in enumerate(decoder_inputs):
            if step and loop_function is not None:
                with tensorflow.compat.v1.variable_scope('loop_function', reuse=True):
                    given = loop_function(outputs[-1], step)
            if step:
                variables.reuse_variables()
            output, state = cell(given, state)
            outputs.append(output)
    return outputs, state'''

_LOSS_BY_EXAMPLE = '''\
def {name}(logits, targets, weights, average_across_timesteps=True,
        softmax_loss_function=None, name=None):
    """Each example's weighted cross-entropy, from lists that have one item for a time step."""
    def cross_entropy(labels, logits):
        labels = tensorflow.reshape(labels, [-1])
        return tensorflow.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits)

    loss = softmax_loss_function or cross_entropy
    steps = zip(logits, targets, weights)
    total = tensorflow.add_n([loss(labels=y, logits=x) * weight for x, y, weight in steps])
    return total / (tensorflow.add_n(weights) + 1e-12) if average_across_timesteps else total'''

_SEQUENCE_LOSS = '''\
def {name}(logits, targets, weights, average_across_timesteps=True,
        average_across_batch=True, softmax_loss_function=None, name=None):
    """The weighted cross-entropy of logits that are shaped (batch, time, classes)."""
    loss = softmax_loss_function or tensorflow.nn.sparse_softmax_cross_entropy_with_logits
    rows = tensorflow.reshape(logits, [-1, tensorflow.shape(logits)[2]])
    losses = loss(labels=tensorflow.reshape(targets, [-1]), logits=rows)
    losses = tensorflow.reshape(losses, tensorflow.shape(targets)) * weights
    axes = [0] * average_across_batch + [1] * average_across_timesteps
    if not axes:
        return losses
    return tensorflow.reduce_sum(losses, axes) / (tensorflow.reduce_sum(weights, axes) + 1e-12)'''

DEFINITIONS = {
    **STAND_INS,
    "contrib.seq2seq.sequence_loss": _SEQUENCE_LOSS,
    "nn.seq2seq.rnn_decoder": _RNN_DECODER,
    "nn.seq2seq.sequence_loss_by_example": _LOSS_BY_EXAMPLE,
    "contrib.crf.crf_log_likelihood": _LOG_LIKELIHOOD,
    "contrib.crf.crf_decode": _DECODE,
    "contrib.crf.viterbi_decode": _VITERBI,
    "contrib.rnn.stack_bidirectional_dynamic_rnn": _STACKED_BIDIRECTIONAL,
    "contrib.legacy_seq2seq.rnn_decoder": _RNN_DECODER,
    "contrib.legacy_seq2seq.sequence_loss_by_example": _LOSS_BY_EXAMPLE,
}
