<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
    "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- All of the API has Javadoc. Javadoc's own check would also demand tags that only repeat a name. -->
<module name="Checker">
  <property name="charset" value="UTF-8"/>
  <module name="BeforeExecutionExclusionFileFilter">
    <property name="fileNamePattern" value="/dev/weft/(.*/)?internal/"/>
  </module>
  <module name="TreeWalker">
    <module name="MissingJavadocType"><property name="scope" value="protected"/></module>
    <module name="MissingJavadocMethod"><property name="scope" value="protected"/></module>
    <module name="JavadocVariable"><property name="accessModifiers" value="public,protected"/></module>
    <module name="SuppressionXpathSingleFilter">
      <property name="query" value="//*[MODIFIERS/ANNOTATION/IDENT[@text='Internal']]/descendant-or-self::*
          | //ENUM_DEF[not(MODIFIERS/LITERAL_PUBLIC)]/descendant-or-self::*
          | /COMPILATION_UNIT/*[MODIFIERS and not(MODIFIERS/LITERAL_PUBLIC)]/descendant-or-self::*"/>
    </module>
  </module>
</module>
