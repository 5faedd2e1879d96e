package dev.weft.cli;

import dev.weft.fabric.Text;
import dev.weft.server.Setting;
import dev.weft.server.Spelling;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Spec;

/** A mixin with a flag for each of a broker's settings. They stay text, so that flags, environment and file are validated in one place. */
@Command
public final class BrokerOptions {
    private final Map<Setting, OptionSpec> options = new EnumMap<>(Setting.class);

    @Spec(Spec.Target.MIXEE)
    void addTo(CommandSpec command) {
        // Set this late because a subcommand inherits the parser's settings after it has been built. given() refuses
        // them.
        command.preprocessor((_, parsing, _, _) -> {
            parsing.parser().unmatchedArgumentsAllowed(true);
            return false;
        });
        for (Setting setting : Setting.flags()) {
            var option = OptionSpec.builder(setting.flag()).description(setting.help());
            switch (setting.form()) {
                case SWITCH -> option.type(Boolean.class);
                case LIST ->
                    option.type(List.class).auxiliaryTypes(String.class).paramLabel(setting.label());
                default -> option.type(String.class).paramLabel(setting.label());
            }
            OptionSpec built = option.build();
            options.put(setting, built);
            command.addOption(built);
        }
    }

    /** The flags that were given, as {@code ServerSettings.resolve} takes them. */
    public Map<String, String> given() {
        List<String> unmatched =
                options.values().iterator().next().command().commandLine().getUnmatchedArguments();
        if (!unmatched.isEmpty()) {
            String written = unmatched.getFirst();
            List<String> flags = Setting.flags().stream().map(Setting::flag).toList();
            throw CommandException.usage(
                    written.startsWith("-")
                            ? "Unknown option " + Text.quoted(written) + ". The nearest is "
                                    + Spelling.nearest(written.replaceFirst("(?s)=.*", ""), flags)
                                    + "; --help lists all."
                            : "The argument " + Text.quoted(written)
                                    + " belongs to no option. Put one before it, like --config FILE.");
        }
        Map<String, String> flags = new HashMap<>();
        options.forEach((setting, option) -> {
            if (option.getValue() != null) {
                flags.put(
                        setting.key(),
                        setting.form() == Setting.Form.LIST
                                ? String.join(",", option.<List<String>>getValue())
                                : String.valueOf(option.<Object>getValue()));
            }
        });
        return flags;
    }
}
