package dev.weft.harness.bench;

import java.io.IOException;
import java.util.List;

/** A system, how it is used and where it runs: a row of the tables. Its {@code toString} is its name in options. */
public interface Case {
    /** Without the number of hosts. */
    String title();

    boolean onTwoHosts();

    /** Whether it has a row for that load. */
    default boolean takes(Load load) {
        return !load.measure().isService();
    }

    /** Whether its tail at 100 requests a second is compared, and so needs the time for a thousand of them. */
    boolean hasSparseTarget();

    /** Starts its servers, and returns the side that sends and then the side that receives. */
    List<Side> deploy(Rig rig) throws IOException, InterruptedException;

    default String fullTitle() {
        return (onTwoHosts() ? "Two hosts: " : "One host: ") + title();
    }
}
