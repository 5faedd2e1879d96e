package dev.weft.cli.doctor;

import dev.weft.server.ServerException;
import dev.weft.server.ServerSettings;
import dev.weft.server.Setting;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The flags, variables and file, as a broker would read them.
 *
 * @param setup null if they cannot be read
 */
record Configuration(Finding finding, @Nullable Setup setup) {
    static final String NAME = "settings";

    static Configuration read(Map<String, String> flags, Map<String, String> environment) {
        try {
            Setup setup = Setup.of(ServerSettings.resolve(flags, environment));
            String file = flags.getOrDefault(Setting.CONFIG.key(), environment.getOrDefault("WEFT_CONFIG", ""));
            String read = file.isBlank() ? "The flags and variables" : "The flags, variables and " + file;
            return new Configuration(Finding.ok(NAME, read + " are valid."), setup);
        } catch (ServerException e) {
            return withoutTls(flags, environment, String.valueOf(e.getMessage()));
        }
    }

    /** An interface or a peer can be examined before there are certificates, though a broker would not start so. */
    private static Configuration withoutTls(Map<String, String> flags, Map<String, String> environment, String error) {
        var insecure = new HashMap<>(flags);
        insecure.put(Setting.INSECURE.key(), "true");
        try {
            Setup setup = Setup.of(ServerSettings.resolve(insecure, environment));
            return new Configuration(
                    Finding.warning(
                            NAME,
                            "A broker would not start on a network with neither --tls-dir nor --insecure.",
                            "Give the doctor the broker's options. Certificates come from 'weft keygen DIR'."),
                    setup);
        } catch (ServerException e) {
            return new Configuration(Finding.ofError(NAME, error), null);
        }
    }
}
