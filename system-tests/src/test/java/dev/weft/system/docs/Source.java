package dev.weft.system.docs;

import dev.weft.protocol.sbe.Kind;
import java.net.URI;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.SimpleJavaFileObject;

/**
 * A block of Java as a source file, with its lines where they are on the page. A block that declares no type is a
 * fragment, and becomes a method that can use the names below. Unless it names a package, it is in one for its page.
 */
final class Source extends SimpleJavaFileObject {
    private static final String BEFORE_FRAGMENT = """
            import dev.weft.broker.*; import dev.weft.fabric.FabricUrl; import java.util.List; import java.nio.file.Path;
            import dev.weft.client.*;
            import dev.weft.client.codec.*;
            import dev.weft.client.stream.*;
            import dev.weft.fabric.openmx.api.*;
            import java.nio.ByteBuffer;
            import java.time.Duration;
            import org.agrona.DirectBuffer;
            import reactor.core.Disposable;
            import reactor.core.publisher.*;
            import reactor.core.scheduler.Schedulers;

            abstract class %s {
                record Order() {}
                Weft weft;
                Order order;
                byte[] bytes;
                ByteBuffer head, body;
                Flux<byte[]> ticks;
                long price;
                boolean running;
                abstract String quote(String subject);
                abstract Flux<String> findPages(String query);
                abstract void show(long price);
                abstract void trade(DirectBuffer tick);
                void fragment() throws Exception {
            """.replace('\n', ' ');

    private static final Pattern PACKAGE = Pattern.compile("^package (.+);");
    private static final Pattern TYPE = Pattern.compile("(?m)^(?:public |final )*(?:class|interface|record) (\\w+)");

    private final String page;
    private final String className;
    private final String code;

    private Source(String page, String className, String code) {
        super(URI.create("page:///" + className.replace('.', '/') + ".java"), Kind.SOURCE);
        this.page = page;
        this.className = className;
        this.code = code;
    }

    static List<Source> of(Page page) {
        return page.blocks().stream()
                .filter(block -> block.language().equals("java"))
                .map(block -> of(page.name(), block.line(), block.text()))
                .toList();
    }

    static Source of(String page, int line, String text) {
        Matcher named = PACKAGE.matcher(text);
        Matcher type = TYPE.matcher(text);
        boolean hasPackage = named.find();
        boolean whole = type.find();
        String home = hasPackage ? named.group(1) : page.replace(".md", "").replaceAll("\\W", "_");
        String name = whole ? type.group(1) : "Line" + line;
        String before = (hasPackage ? "" : "package " + home + ";") + (whole ? "" : BEFORE_FRAGMENT.formatted(name));
        return new Source(page, home + "." + name, before + "\n".repeat(line) + text + (whole ? "" : "}}"));
    }

    String className() {
        return className;
    }

    boolean isProgram() {
        return code.contains("void main(");
    }

    boolean isTest() {
        return code.contains("import org.junit.");
    }

    /** What the compiler's messages call it. */
    @Override
    public String getName() {
        return page;
    }

    @Override
    public String getCharContent(boolean ignoreEncodingErrors) {
        return code;
    }
}
