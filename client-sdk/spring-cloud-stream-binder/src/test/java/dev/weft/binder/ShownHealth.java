package dev.weft.binder;

import java.util.Map;
import org.springframework.context.ApplicationContext;
import org.springframework.expression.spel.standard.SpelExpressionParser;

/** What Actuator says of the binder. It names none of Actuator's types, which differ between Spring Boot 3 and 4. */
record ShownHealth(String status, Map<String, Object> details) {
    @SuppressWarnings("unchecked")
    static ShownHealth of(ApplicationContext context) {
        var parser = new SpelExpressionParser();
        Object health = parser.parseExpression("getContributor('weft').health()")
                .getValue(context.getBean("bindersHealthContributor"));
        return new ShownHealth((String) parser.parseExpression("status.code").getValue(health), (Map<String, Object>)
                parser.parseExpression("details").getValue(health));
    }
}
