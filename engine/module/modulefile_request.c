#include "module/modulefile_request.h"

const struct value *modulefile_get_parameter(struct template_context *templates,
                                             const char *parameter)
{
    const struct recipe *recipe = templates->recipe;
    if (!recipe->parent || recipe_has_parameter(recipe, parameter))
        return template_expand_parameter(templates, parameter, recipe_get_value(recipe, parameter));
    if (recipe->role != ROLE_COMPONENT || recipe_has_parameter(recipe->parent, parameter))
        return &value_none;
    const struct parameter *declaration = easyblock_find_parameter(recipe->easyblock, parameter);
    return declaration ? declaration->default_value : &value_none;
}

const struct value *modulefile_request_get_value(const struct modulefile_request *request,
                                                 const char *parameter)
{
    return template_expand_parameter(request->templates, parameter,
                                     recipe_get_value(request->templates->recipe, parameter));
}
