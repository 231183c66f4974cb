#pragma once

#include <string_view>

// The web assets that are compiled into the binary. cmake/Embed.cmake defines these functions.
namespace eigenwatch::embedded {

std::string_view style();
std::string_view shared_script();  // the chart library, and all that both pages draw with it
std::string_view console_page();
std::string_view console_script();
std::string_view report_page();
std::string_view report_script();

}  // namespace eigenwatch::embedded
