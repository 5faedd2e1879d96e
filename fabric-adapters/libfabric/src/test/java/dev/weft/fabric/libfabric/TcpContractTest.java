package dev.weft.fabric.libfabric;

class TcpContractTest extends OfiContract {
    TcpContractTest() {
        super("tcp");
    }
}
