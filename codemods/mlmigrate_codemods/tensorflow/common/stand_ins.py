"""Definitions that stand in for TensorFlow 1's tools for data and settings."""

import textwrap

_READ_MNIST = """\
def {name}(train_dir, fake_data=False, one_hot=False, dtype='float32', reshape=True,
        validation_size=5000, seed=None,
        source_url='https://storage.googleapis.com/cvdf-datasets/mnist/'):
    '''MNIST as TensorFlow's tutorials loaded it. Files that are missing are downloaded.'''
    class Part:
        def __init__(self, images, labels):
            self.images, self.labels, self.num_examples = images, labels, len(images)
            self.epochs_completed, self._order = -1, []

        def next_batch(self, batch_size, fake_data=False, shuffle=True):
            order = numpy.random.permutation if shuffle else numpy.arange
            while len(self._order) < batch_size:
                self._order = [*self._order, *order(self.num_examples)]
                self.epochs_completed += 1
            chosen, self._order = self._order[:batch_size], self._order[batch_size:]
            return self.images[chosen], self.labels[chosen]

    def read(name, header):
        path = pathlib.Path(train_dir, name)
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            urllib.request.urlretrieve(source_url + name, path)
        return numpy.frombuffer(gzip.decompress(path.read_bytes()), 'uint8', offset=header).copy()

    def load(part):
        images = read(part + '-images-idx3-ubyte.gz', 16)
        images = images.reshape((-1, 784) if reshape else (-1, 28, 28, 1))
        if getattr(dtype, 'name', dtype) == 'float32':
            images = images.astype('float32') * (1.0 / 255.0)
        labels = read(part + '-labels-idx1-ubyte.gz', 8)
        return images, numpy.eye(10)[labels] if one_hot else labels

    (images, labels), cut = load('train'), validation_size
    parts = Part(images[cut:], labels[cut:]), Part(images[:cut], labels[:cut]), Part(*load('t10k'))
    return collections.namedtuple('Datasets', 'train validation test')(*parts)"""

_MNIST_MODULE = "class {name}:\n    @staticmethod\n" + textwrap.indent(
    _READ_MNIST.replace("{name}", "read_data_sets"), "    "
)

_VOCABULARY = r"""class {name}:
    '''Turn texts into rows of word ids, as `tf.contrib.learn` did. 0 pads, or is unknown.'''

    class Vocabulary:
        def __init__(self, words):
            self._reverse_mapping = ['<UNK>', *words]
            self._mapping = dict(zip(self._reverse_mapping, itertools.count()))

        def __len__(self):
            return len(self._mapping)

        def get(self, word):
            return self._mapping.get(word, 0)

        def reverse(self, number):
            return self._reverse_mapping[number]

    def __init__(self, max_document_length, min_frequency=0, vocabulary=None, tokenizer_fn=None):
        self.max_document_length, self.min_frequency = max_document_length, min_frequency
        self.vocabulary_, self._tokenizer = vocabulary, tokenizer_fn or self._words

    @staticmethod
    def _words(texts):
        word = r"[A-Z][A-Z]+(?![a-z])|[A-Z][a-z]+(?=[A-Z])|['\w\-]+"
        return (re.findall(word, text) for text in texts)

    def fit(self, raw_documents, unused_y=None):
        counts = collections.Counter(w for words in self._tokenizer(raw_documents) for w in words)
        kept = [word for word in counts if counts[word] > self.min_frequency and word != '<UNK>']
        if self.min_frequency > 0:
            kept.sort(key=lambda word: (-counts[word], word))
        if self.vocabulary_ is None:
            self.vocabulary_ = self.Vocabulary(kept)
        return self

    def transform(self, raw_documents):
        for words in self._tokenizer(raw_documents):
            known = [self.vocabulary_.get(word) for word in words][:self.max_document_length]
            yield numpy.array(known + [0] * (self.max_document_length - len(known)), 'int64')

    def fit_transform(self, raw_documents, unused_y=None):
        return self.fit(raw_documents).transform(raw_documents)

    def reverse(self, documents):
        return (' '.join(map(self.vocabulary_.reverse, numbers)) for numbers in documents)

    def save(self, filename):
        pathlib.Path(filename).write_bytes(pickle.dumps(self))

    @staticmethod
    def restore(filename):
        return pickle.loads(pathlib.Path(filename).read_bytes())"""

_HPARAMS = r"""class {name}(types.SimpleNamespace):
    '''Hyperparameters as attributes, with the usual methods of `tf.contrib`'s class.'''

    def values(self):
        return dict(vars(self))

    def get(self, key, default=None):
        return vars(self).get(key, default)

    def __contains__(self, key):
        return key in vars(self)

    def add_hparam(self, name, value):
        setattr(self, name, value)

    def set_hparam(self, name, value):
        getattr(self, name)  # it must exist
        setattr(self, name, value)

    def override_from_dict(self, values_dict):
        for name, value in values_dict.items():
            self.set_hparam(name, value)
        return self

    def parse(self, values):
        def like(old, text):
            if isinstance(old, (list, tuple)):
                return [like(old[0], item) for item in re.findall(r'[^\[\], ]+', text)]
            return text.lower() in ('true', '1') if isinstance(old, bool) else type(old)(text)

        for name, text in re.findall(r'(\w+)\s*=\s*(\[[^\]]*\]|[^,]*)', values):
            setattr(self, name, like(getattr(self, name), text))
        return self

    def parse_json(self, values_json):
        return self.override_from_dict(json.loads(values_json))

    def to_json(self, **options):
        return json.dumps(self.values(), **options)"""

_MNIST_MODULES = (
    "examples.tutorials.mnist.input_data",
    "contrib.learn.datasets.mnist",
    "contrib.learn.python.learn.datasets.mnist",
)
STAND_INS = {
    "examples.tutorials.mnist.input_data": _MNIST_MODULE,
    **{f"{module}.read_data_sets": _READ_MNIST for module in _MNIST_MODULES},
    "contrib.learn.preprocessing.VocabularyProcessor": _VOCABULARY,
    "contrib.learn.python.learn.preprocessing.VocabularyProcessor": _VOCABULARY,
    "contrib.training.HParams": _HPARAMS,
}
