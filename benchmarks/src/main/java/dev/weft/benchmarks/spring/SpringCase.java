package dev.weft.benchmarks.spring;

import dev.weft.harness.bench.Case;
import dev.weft.harness.bench.Load;
import dev.weft.harness.bench.Rig;
import dev.weft.harness.bench.Side;
import dev.weft.harness.bench.WeftCase;
import java.io.IOException;
import java.util.List;

/** Like {@link WeftCase#WEFT}, with Spring listeners as the receivers. */
public enum SpringCase implements Case {
    WEFT_SPRING;

    @Override
    public String title() {
        return "Weft, Spring listeners";
    }

    @Override
    public boolean onTwoHosts() {
        return false;
    }

    @Override
    public boolean takes(Load load) {
        return load.measure().isService();
    }

    @Override
    public boolean hasSparseTarget() {
        return false;
    }

    @Override
    public List<Side> deploy(Rig rig) throws IOException, InterruptedException {
        Side plain = WeftCase.WEFT.deploy(rig).getFirst();
        return List.of(plain, new Side(plain.launcher(), SpringBus.class, plain.settings()));
    }

    @Override
    public String toString() {
        return "weft-spring";
    }
}
