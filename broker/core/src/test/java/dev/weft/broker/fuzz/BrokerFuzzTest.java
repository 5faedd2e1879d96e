package dev.weft.broker.fuzz;

import dev.weft.fabric.tck.Fuzzing;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs Jazzer on the protocol's decoder and the broker behind it. See {@link Fuzzing} for long runs. */
class BrokerFuzzTest {
    @Test
    void brokerSurvivesAnyFramesAndGivesItsMemoryBack(@TempDir Path briefCorpus) throws Exception {
        Fuzzing.run(BrokerFuzzer.class, "dev.weft.protocol.**:dev.weft.broker.**", 3000, briefCorpus);
    }
}
