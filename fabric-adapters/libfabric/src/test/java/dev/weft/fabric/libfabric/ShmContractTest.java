package dev.weft.fabric.libfabric;

class ShmContractTest extends OfiContract {
    ShmContractTest() {
        super("shm");
    }
}
