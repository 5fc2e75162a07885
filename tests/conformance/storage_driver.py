"""A stand-in for every CSI driver: it provisions, attaches and deletes volumes that hold nothing."""
import random

from conformance.api import Mirror, path_of
from conformance.kubelets import ZONE
from conformance.stand_in import StandIn

STORAGE = "/apis/storage.k8s.io/v1"
PROVISIONER = "volume.kubernetes.io/storage-provisioner"
PROVISIONED_BY = "pv.kubernetes.io/provisioned-by"
SELECTED_NODE = "volume.kubernetes.io/selected-node"
# The node label that a driver ties its volumes to. Other drivers' volumes can be used anywhere.
TOPOLOGY = {
    "ebs.csi.aws.com": ZONE,
    "pd.csi.storage.gke.io": ZONE,
    "disk.csi.azure.com": ZONE,
    "cinder.csi.openstack.org": ZONE,
    "topolvm.io": "kubernetes.io/hostname",
}
DEFAULT_CLASS = {
    "metadata": {"name": "stand-in", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}},
    "provisioner": "stand-in.example",
    "volumeBindingMode": "WaitForFirstConsumer",
}


def delay():
    return random.uniform(0.05, 0.3)


class StorageDriver(StandIn):
    def __init__(self, api, stopping):
        super().__init__(api, stopping)
        api.create(f"{STORAGE}/storageclasses", DEFAULT_CLASS)
        self.nodes = Mirror(api, "/api/v1/nodes", stopping)
        self.claims = Mirror(api, "/api/v1/persistentvolumeclaims", stopping)
        self.volumes = Mirror(api, "/api/v1/persistentvolumes", stopping)
        self.drivers = Mirror(api, f"{STORAGE}/csidrivers", stopping)
        self.attachments = Mirror(api, f"{STORAGE}/volumeattachments", stopping)

    def attached(self, pod, node):
        """Whether the node has all the volumes that the pod claims."""
        present = {entry["name"] for entry in node["status"].get("volumesAttached", [])}
        for mount in pod["spec"].get("volumes", []):
            if "persistentVolumeClaim" not in mount:
                continue
            claim = self.claims.get(mount["persistentVolumeClaim"]["claimName"], pod["metadata"]["namespace"])
            volume = claim and self.volumes.get(claim["spec"].get("volumeName"))
            if not volume or claim["status"].get("phase") != "Bound":
                return False
            csi = volume["spec"].get("csi")
            driver = csi and self.drivers.get(csi["driver"])
            if driver and not driver["spec"]["attachRequired"]:
                continue
            if csi and f"kubernetes.io/csi/{csi['driver']}^{csi['volumeHandle']}" not in present:
                return False
        return True

    def chores(self):
        for claim in self.claims.all():
            if PROVISIONER in claim["metadata"].get("annotations", {}) and "volumeName" not in claim["spec"]:
                yield claim["metadata"]["uid"], delay(), self.provision, claim
        for attachment in self.attachments.all():
            if not attachment["status"]["attached"]:
                yield attachment["metadata"]["uid"], delay(), self.attach, attachment
        for volume in self.volumes.all():
            ours = PROVISIONED_BY in volume["metadata"].get("annotations", {})
            if ours and volume["status"].get("phase") == "Released":
                path = path_of(volume, "persistentvolumes")
                yield volume["metadata"]["uid"], delay(), self.api.delete, path

    def affinity(self, driver, selected):
        key = TOPOLOGY.get(driver)
        labels = [entry["metadata"].get("labels", {}) for entry in self.nodes.all()
                  if selected in (None, entry["metadata"]["name"])]
        places = [entry[key] for entry in labels if key in entry]
        if not places:
            return None
        requirement = {"key": key, "operator": "In", "values": [random.choice(places)]}
        return {"required": {"nodeSelectorTerms": [{"matchExpressions": [requirement]}]}}

    def provision(self, claim):
        metadata, spec = claim["metadata"], claim["spec"]
        driver = metadata["annotations"][PROVISIONER]
        name = f"pvc-{metadata['uid']}"
        self.api.create("/api/v1/persistentvolumes", {
            "metadata": {"name": name, "annotations": {PROVISIONED_BY: driver}},
            "spec": {"accessModes": spec["accessModes"], "capacity": spec["resources"]["requests"],
                     "storageClassName": spec["storageClassName"], "volumeMode": spec["volumeMode"],
                     "persistentVolumeReclaimPolicy": "Delete",
                     "csi": {"driver": driver, "volumeHandle": name},
                     "nodeAffinity": self.affinity(driver, metadata["annotations"].get(SELECTED_NODE)),
                     "claimRef": {"apiVersion": "v1", "kind": "PersistentVolumeClaim",
                                  **{field: metadata[field] for field in ("name", "namespace", "uid")}}}})

    def attach(self, attachment):
        path = f"{STORAGE}/volumeattachments/{attachment['metadata']['name']}/status"
        self.api.patch(path, {"status": {"attached": True}})
