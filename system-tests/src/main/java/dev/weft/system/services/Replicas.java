package dev.weft.system.services;

import dev.weft.client.Weft;

/** Sets a stream's number of replicas. Arguments: that number, and the stream. */
public final class Replicas {
    private Replicas() {}

    public static void main(String[] args) {
        Service.run(service -> {
            try (Weft weft = Weft.connect()) {
                weft.streams()
                        .edit(args[1], spec -> spec.withReplicas(Integer.parseInt(args[0])))
                        .block();
            }
        });
    }
}
