package dev.weft.fabric.aeron;

import dev.weft.fabric.FabricProvider;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.tck.FabricContract;
import java.util.ServiceLoader;

class IpcContractTest extends FabricContract {
    @Override
    protected FabricProvider provider() {
        return ServiceLoader.load(FabricProvider.class).findFirst().orElseThrow();
    }

    @Override
    protected FabricUrl listenUrl() {
        return new FabricUrl("ipc", scratch().resolve("weft").toString());
    }

    @Override
    protected FabricUrl nobodyUrl() {
        return listenUrl();
    }
}
