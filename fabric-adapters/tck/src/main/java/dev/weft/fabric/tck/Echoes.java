package dev.weft.fabric.tck;

import dev.weft.fabric.FabricProvider;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import java.util.List;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** The far side of a {@link Crowd}: links that send each frame back, and are dialled again if they fail. */
final class Echoes implements Runnable {
    /** Real clients each have a thread for their handshake, and these have one between them. */
    private static final int MAX_DIALLING = 2000;

    private final Fabrics fabrics;
    private final FabricUrl url;
    private int missing;
    private int dialling;

    Echoes(FabricProvider provider, FabricUrl url, int count) {
        fabrics = new Fabrics(List.of(provider));
        this.url = url;
        missing = count;
    }

    @Override
    public void run() {
        while (!Thread.currentThread().isInterrupted()) {
            while (missing > 0 && dialling < MAX_DIALLING) {
                missing--;
                dialling++;
                fabrics.connect(url, new Echo());
            }
            Crowd.cycle(fabrics, fabrics.poller());
        }
    }

    private final class Echo implements LinkHandler {
        private @Nullable Link link;

        @Override
        public void onOpen(Link opened) {
            link = opened;
            dialling--;
        }

        @Override
        public void onFrame(DirectBuffer buffer, int offset, int length) {
            if (link != null && link.offer(buffer, offset, length)) {
                link.flush();
            }
        }

        @Override
        public void onClosed(String reason) {
            dialling -= link == null ? 1 : 0;
            missing++;
        }
    }
}
