package dev.weft.fabric.openmx;

import dev.weft.fabric.openmx.api.EndpointFuzzer;
import dev.weft.fabric.openmx.internal.engine.ParserFuzzer;
import dev.weft.fabric.tck.Fuzzing;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs Jazzer on each target. See {@link Fuzzing} for long runs. */
class FuzzTest {
    @TempDir
    private Path briefCorpus;

    @Test
    void parser() throws Exception {
        fuzz(ParserFuzzer.class, 200_000);
    }

    @Test
    void endpoint() throws Exception {
        fuzz(EndpointFuzzer.class, 600);
    }

    @Test
    void station() throws Exception {
        fuzz(StationFuzzer.class, 600);
    }

    private void fuzz(Class<?> target, int briefRuns) throws IOException, InterruptedException {
        Fuzzing.run(target, "dev.weft.fabric.openmx.**", briefRuns, briefCorpus);
    }
}
