package dev.weft.spring.internal.aot;

import dev.weft.fabric.FabricProvider;
import dev.weft.protocol.stream.ManageRequest;
import dev.weft.protocol.stream.MeshRequest;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.UseRequest;
import dev.weft.spring.internal.transaction.OutboxTable;
import java.lang.reflect.RecordComponent;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.core.ResolvableType;

/** The hints for what the client and the starter look up by name, and for the records of the streams' protocol. */
final class LibraryHints implements RuntimeHintsRegistrar {
    private static final List<String> OPTIONAL = List.of(
            "tools.jackson.databind.json.JsonMapper",
            "com.fasterxml.jackson.databind.ObjectMapper",
            "com.google.protobuf.MessageLite",
            "org.springframework.transaction.TransactionManager");

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        hints.resources()
                .registerPattern(OutboxTable.SCHEMA)
                .registerPattern("META-INF/services/" + FabricProvider.class.getName());
        OPTIONAL.forEach(name -> hints.reflection().registerTypeIfPresent(loader, name));
        for (Class<?> family : List.of(ManageRequest.class, MeshRequest.class, UseRequest.class, Reply.class)) {
            hints.reflection().registerType(family);
            for (Class<?> member : family.getPermittedSubclasses()) {
                register(hints.reflection(), ResolvableType.forClass(member));
            }
        }
    }

    private static void register(ReflectionHints hints, ResolvableType type) {
        for (ResolvableType argument : type.getGenerics()) {
            register(hints, argument);
        }
        Class<?> plain = type.toClass();
        if (plain.isRecord() && hints.getTypeHint(plain) == null) {
            hints.registerType(plain, MemberCategory.INVOKE_DECLARED_CONSTRUCTORS);
            for (RecordComponent component : plain.getRecordComponents()) {
                hints.registerMethod(component.getAccessor(), ExecutableMode.INVOKE);
                register(hints, ResolvableType.forType(component.getGenericType()));
            }
        }
    }
}
