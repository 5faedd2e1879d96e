package dev.weft.server.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.stream.Stream;
import org.springframework.core.io.ClassPathResource;

/**
 * The page as one document, which is the same for every broker.
 *
 * @param policy a Content-Security-Policy that allows this style and script, requests to the broker, and nothing else
 */
record Page(String html, String policy) {
    static Page assemble() {
        String style = read("page.css");
        String script = Stream.of("text", "dom", "rates", "chart", "mesh", "panels", "main")
                .map(name -> read(name + ".js"))
                .collect(joining("\n"));
        return new Page(
                read("page.html")
                        .replace("<style></style>", "<style>" + style + "</style>")
                        .replace("<script></script>", "<script type=\"module\">" + script + "</script>"),
                "default-src 'none'; style-src " + hash(style) + "; script-src " + hash(script)
                        + "; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
                        + "; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'");
    }

    /** A browser hashes the text with its line ends made LF. */
    private static String read(String name) {
        try {
            return new ClassPathResource(name, Page.class)
                    .getContentAsString(UTF_8)
                    .replace("\r\n", "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String hash(String text) {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
            return "'sha256-" + Base64.getEncoder().encodeToString(digest) + "'";
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
