package dev.weft.fabric.openmx;

import dev.weft.fabric.FabricProvider;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.tck.FabricContract;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

class OpenMxContractTest extends FabricContract {
    private static Veth veth;

    @BeforeAll
    static void makeVeth() {
        veth = new Veth();
    }

    @AfterAll
    static void removeVeth() {
        CloseHelper.close(veth);
    }

    @Override
    protected FabricProvider provider() {
        return new OpenMxProvider();
    }

    @Override
    protected FabricUrl listenUrl() {
        return Veth.RIGHT;
    }

    @Override
    protected FabricUrl connectUrl(FabricUrl bound) {
        return FabricUrl.parse(bound.toString().replace("right", "left"));
    }

    @Override
    protected FabricUrl nobodyUrl() {
        return FabricUrl.parse("omx://left/02:00:00:00:00:99");
    }
}
