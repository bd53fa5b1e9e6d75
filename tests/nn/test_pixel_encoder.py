import numpy as np

from scme_tf.nn.pixel_encoder import RowsCentred, pixel_encoder


def test_each_row_of_each_channel_loses_its_mean():
    rows = np.float32([[[[1, 5], [3, 5]], [[0, 2], [0, 8]]]])
    assert RowsCentred()(rows).numpy().tolist() == [[[[-1, 0], [1, 0]], [[0, -3], [0, 3]]]]


def test_with_centred_rows_a_background_of_stripes_changes_nothing():
    generator = np.random.default_rng(0)
    objects = generator.random((2, 16, 16, 4), np.float32)
    stripes = generator.random((1, 16, 1, 1), np.float32)
    centring, plain = pixel_encoder(centre_rows=True), pixel_encoder()
    np.testing.assert_allclose(centring(objects + stripes), centring(objects), atol=1e-4)
    assert np.abs(plain(objects + stripes) - plain(objects)).max() > 0.1
