package dev.weft.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.compatibility.Fixtures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A line for each record of {@code weft.xml}, with its name, its bytes and its fields, and one for each enum's constant. */
public class RecordsTest {
    public static final String FIXTURE = "records.txt";

    public static void make(Path fixture) throws Exception {
        var specimens = new Specimens();
        var lines = new ArrayList<>(specimens.constants());
        for (String name : specimens.names()) {
            byte[] bytes = specimens.write(name);
            lines.add(
                    (name + " " + HexFormat.of().formatHex(bytes) + " " + String.join(" ", specimens.read(name, bytes)))
                            .strip());
        }
        Files.write(fixture, lines);
    }

    static List<Path> fixtures() throws IOException {
        return Fixtures.all(FIXTURE);
    }

    @ParameterizedTest
    @MethodSource("fixtures")
    void eachRecordIsReadAsItWasMeant(Path fixture) throws Exception {
        var specimens = new Specimens();
        for (String line : Files.readAllLines(fixture)) {
            List<String> words = List.of(line.split(" "));
            if (words.size() == 1) {
                assertThat(specimens.constants()).contains(line);
            } else {
                List<String> fields =
                        specimens.read(words.getFirst(), HexFormat.of().parseHex(words.get(1)));
                fields.retainAll(words);
                assertThat(fields).as(words.getFirst()).isEqualTo(words.subList(2, words.size()));
            }
        }
    }

    @Test
    void everyRecordAndConstantHasAFixture() throws Exception {
        var specimens = new Specimens();
        var missing = new ArrayList<>(specimens.names());
        missing.addAll(specimens.constants());
        for (Path fixture : fixtures()) {
            Files.readAllLines(fixture).forEach(line -> missing.remove(line.split(" ")[0]));
        }

        assertThat(missing)
                .as("without a fixture; run: build/test compatibility 'MakeFixtures#records'")
                .isEmpty();
    }
}
