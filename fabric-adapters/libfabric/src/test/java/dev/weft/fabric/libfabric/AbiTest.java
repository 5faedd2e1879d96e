package dev.weft.fabric.libfabric;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AbiTest {
    @Test
    void everyNumberIsThatOfTheHeaders(@TempDir Path directory) throws Exception {
        Path compiler = Prerequisites.requireProgram("cc");
        Prerequisites.require(Files.exists(Path.of("/usr/include/rdma/fabric.h")), "libfabric-dev is not installed");
        var source = new StringBuilder("#include <rdma/fi_cm.h>\n#include <rdma/fi_rma.h>\n");
        for (Field constant : Abi.class.getDeclaredFields()) {
            source.append(check(constant.getName(), constant));
        }
        for (Class<?> type : Abi.class.getDeclaredClasses()) {
            String struct = "struct "
                    + type.getSimpleName().replaceAll("(?<=.)([A-Z])", "_$1").toLowerCase(Locale.ROOT);
            for (Field field : type.getDeclaredFields()) {
                String member = field.getName().toLowerCase(Locale.ROOT);
                source.append(check(
                        member.equals("sizeof") ? "sizeof(" + struct + ")" : "offsetof(" + struct + ", " + member + ")",
                        field));
            }
        }
        Path file = Files.writeString(directory.resolve("abi.c"), source);

        Process process = new ProcessBuilder(compiler.toString(), "-fsyntax-only", file.toString())
                .redirectErrorStream(true)
                .start();

        assertThat(process.inputReader().lines()).isEmpty();
        assertThat(process.waitFor()).isZero();
        assertThat(source).contains("offsetof(struct fi_cq_err_entry, err) == 56", "FI_CONTEXT2 == ");
    }

    private static String check(String expression, Field value) throws IllegalAccessException {
        return "_Static_assert(%s == %s, \"%1$s\");\n".formatted(expression, value.get(null));
    }
}
