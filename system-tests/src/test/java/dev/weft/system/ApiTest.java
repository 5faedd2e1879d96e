package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.weft.fabric.Internal;
import dev.weft.system.lab.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The API that the build guards is the one that docs/reference/compatibility.md names, and is enough to use it. */
class ApiTest {
    private static JavaClasses modules;

    @BeforeAll
    static void loadTheModulesWithAnApi() throws IOException {
        var outputs = new ArrayList<Path>();
        for (Matcher module = Pattern.compile("<module>(.*?)</module>")
                        .matcher(Files.readString(Lab.ROOT.resolve("pom.xml")));
                module.find(); ) {
            Path directory = Lab.ROOT.resolve(module.group(1));
            if (Files.readString(directory.resolve("pom.xml")).contains("<weft.internal>false")) {
                outputs.add(directory.resolve("target/classes"));
            }
        }
        modules = new ClassFileImporter().importPaths(outputs);
    }

    @Test
    void thePageNamesExactlyItsPackages() throws IOException {
        List<String> named = Files.readAllLines(Lab.ROOT.resolve("docs/reference/compatibility.md")).stream()
                .filter(line -> line.startsWith("| `weft-"))
                .flatMap(row -> Stream.of(row.split("\\|")[2].split(",")))
                .map(cell -> "dev.weft." + cell.strip().replace("`", ""))
                .toList();

        assertThat(api().map(JavaClass::getPackageName).distinct()).containsExactlyInAnyOrderElementsOf(named);
    }

    @Test
    void itsSignaturesHaveNoInternalType() {
        var leaks = new TreeSet<String>();
        api().forEach(type -> {
            Stream<JavaClass> parents =
                    Stream.concat(type.getRawSuperclass().stream(), type.getRawInterfaces().stream());
            parents.filter(ApiTest::isInternal).forEach(parent -> leaks.add(type.getName()));
            type.getMembers().stream()
                    .filter(ApiTest::isOffered)
                    .filter(member -> member.getAllInvolvedRawTypes().stream().anyMatch(ApiTest::isInternal))
                    .forEach(member -> leaks.add(member.getFullName()));
        });

        assertThat(leaks).isEmpty();
    }

    private static Stream<JavaClass> api() {
        return modules.stream().filter(type -> !isInternal(type));
    }

    private static boolean isInternal(JavaClass type) {
        return type.getName().startsWith("dev.weft.")
                && (!modules.contain(type.getName())
                        || type.getName().contains(".internal.")
                        || !isVisible(type.getModifiers())
                        || type.isAnnotatedWith(Internal.class)
                        || type.getEnclosingClass().filter(ApiTest::isInternal).isPresent());
    }

    private static boolean isOffered(JavaMember member) {
        return isVisible(member.getModifiers()) && !member.isAnnotatedWith(Internal.class);
    }

    private static boolean isVisible(Set<JavaModifier> modifiers) {
        return modifiers.contains(JavaModifier.PUBLIC) || modifiers.contains(JavaModifier.PROTECTED);
    }
}
