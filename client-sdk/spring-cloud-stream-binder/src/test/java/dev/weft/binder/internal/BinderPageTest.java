package dev.weft.binder.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BinderPageTest {
    @Test
    void theManualListsEachPropertyAndNoOther() throws IOException {
        String table = Files.readString(Path.of("../../docs/services/spring-cloud-stream.md"))
                .split("## Properties", 2)[1];
        Stream<String> ofStreams = Stream.of(Settings.ForStreams.class.getRecordComponents())
                .map(component -> "binder." + component.getName());
        Stream<String> ofBindings = Stream.of(BindingSettings.ForConsumer.class.getMethods())
                .map(Method::getName)
                .filter(name -> name.startsWith("set"))
                .map(name -> "consumer." + name.substring(3));

        assertThat(Pattern.compile("`((?:binder|consumer)\\.[a-z-]+)`")
                        .matcher(table)
                        .results()
                        .map(match -> match.group(1)))
                .containsExactlyInAnyOrderElementsOf(Stream.concat(ofStreams, ofBindings)
                        .map(name -> name.replaceAll("([a-z])([A-Z])", "$1-$2").toLowerCase(Locale.ROOT))
                        .toList());
    }
}
