package dev.weft.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.bouncycastle.crypto.generators.OpenBSDBCrypt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PasswdTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @ParameterizedTest
    @ValueSource(strings = {" sésame ", " sésame \n", "\uFEFF sésame \r\n"})
    void theHashIsOfTheLineWithoutItsEnd(String input) {
        assertThat(run(input.getBytes(UTF_8), "passwd")).isZero();

        assertThat(OpenBSDBCrypt.checkPassword(out.toString().strip(), " sésame ".getBytes(UTF_8)))
                .isTrue();
    }

    @Test
    void aSecretThatCannotBeUsedIsRefusedAndNotRepeated() {
        for (String input : new String[] {"", "sesame".repeat(13), "sesame\nsesame\n", "sesameé"}) {
            assertThat(run(input.getBytes(ISO_8859_1), "passwd")).isOne();
        }
        assertThat(run(new byte[0], "passwd", "sesame")).isEqualTo(2);

        assertThat(err.toString())
                .contains("0 bytes", "78 bytes", "several lines", "UTF-8", "arguments")
                .doesNotContain("sesame");
        assertThat(out.toString()).isEmpty();
    }

    private int run(byte[] input, String... arguments) {
        InputStream original = System.in;
        System.setIn(new ByteArrayInputStream(input));
        try {
            return Main.run(new PrintWriter(out, true), new PrintWriter(err, true), arguments);
        } finally {
            System.setIn(original);
        }
    }
}
