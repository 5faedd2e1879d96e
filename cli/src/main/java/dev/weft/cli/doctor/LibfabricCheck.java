package dev.weft.cli.doctor;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.libfabric.OfiProvider;
import java.util.List;

/** Whether the {@code ofi://} fabric is there, and which provider each listener gets. Devices are listed only for a listener. */
final class LibfabricCheck {
    private static final String NAME = "libfabric";

    private LibfabricCheck() {}

    static Finding examine(List<FabricUrl> listeners, List<FabricUrl> peers) {
        boolean needed = !listeners.isEmpty()
                || peers.stream().anyMatch(url -> url.scheme().equals("ofi"));
        try {
            var detail = new StringBuilder("Version " + OfiProvider.libraryVersion() + " is installed.");
            for (FabricUrl url : listeners) {
                detail.append(" %s gets the provider %s.".formatted(url, OfiProvider.providerAt(url)));
            }
            return Finding.ok(NAME, detail + (needed ? "" : " No ofi:// URL is named."));
        } catch (FabricException e) {
            Finding failure = Finding.ofError(NAME, String.valueOf(e.getMessage()));
            return needed ? failure : Finding.notChecked(NAME, failure.detail() + " No ofi:// URL is named.");
        }
    }
}
