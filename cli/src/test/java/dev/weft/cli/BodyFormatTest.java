package dev.weft.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Message;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class BodyFormatTest {
    @Test
    void everyCharacterSurvivesAJsonParser() {
        int[] codePoints = IntStream.rangeClosed(0, Character.MAX_CODE_POINT)
                .filter(codePoint -> Character.getType(codePoint) != Character.SURROGATE)
                .toArray();
        String text = new String(codePoints, 0, codePoints.length);
        byte[] body = text.getBytes(UTF_8);

        byte[] line = BodyFormat.JSON_LINE.render(new Message("é.\"\\", body, Map.of("\"n", text, "number", "007")));

        JsonNode object = JsonMapper.shared().readTree(line);
        assertThat(object.get("subject").asString()).isEqualTo("é.\"\\");
        assertThat(object.get("size").asInt()).isEqualTo(body.length);
        assertThat(object.get("text").asString().equals(text)).isTrue();
        assertThat(object.get("headers").get("\"n").asString().equals(text)).isTrue();
        assertThat(object.get("headers").get("number").toString()).isEqualTo("\"007\"");
        assertThat(new String(line, UTF_8).chars().filter(Character::isISOControl))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ff", "c080", "eda080", "61e282", "f4908080", "efbfbdff"})
    void bytesThatAreNotUtf8BecomeBase64(String hex) {
        byte[] body = HexFormat.of().parseHex(hex);
        JsonNode object = JsonMapper.shared().readTree(BodyFormat.JSON_LINE.render(new Message("a", body)));
        assertThat(object.has("text")).isFalse();
        assertThat(Base64.getDecoder().decode(object.get("base64").asString())).isEqualTo(body);
    }

    @Test
    void aTerminalIsGivenNoControlCharacters() {
        byte[] shown = BodyFormat.PRINTABLE_LINE.render(new Message("a", "é\u001b[2J\u009b".getBytes(UTF_8)));
        assertThat(new String(shown, UTF_8)).isEqualTo("é\\u001b[2J\\u009b");
    }
}
