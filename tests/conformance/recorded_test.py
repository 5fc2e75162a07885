"""The conformance checks on the histories in recorded/, which need no cluster."""
import unittest

from conformance.checking import check_all, complaints
from conformance.recording import AUDIT
from conformance.trimming import KEPT, RECORDED


class RecordedHistories(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.real, cls.doctored = check_all(RECORDED)

    def test_real_histories_are_explained(self):
        self.assertEqual(len(self.real), sum(len(views) + (AUDIT in views) for views in KEPT.values()))
        self.assertFalse(complaints(self.real))

    def test_doctored_histories_are_rejected(self):
        self.assertGreaterEqual(len(self.doctored), 30)
        self.assertFalse(complaints(self.doctored))
